"""A campaign as its file holds it: reading a branch at any point, and writing to one."""
