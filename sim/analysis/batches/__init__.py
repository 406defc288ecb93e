"""Playing many runs: where they start, which engine plays them, and on which workers."""
