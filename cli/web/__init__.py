"""Reports and the explorer. The pages call the same API as the commands, and hold no game logic."""
