"""One module for each family of commands. They parse, call the Python API, and print."""
