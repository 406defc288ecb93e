"""Checking the names and kinds in a syntax tree, which gives its typed form."""
