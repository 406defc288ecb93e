"""Each command, in a file of its name. It parses, calls the Python API, and prints."""
