"""Reading from and printing to a terminal."""
