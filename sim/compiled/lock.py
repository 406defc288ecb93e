"""The lock under which a process gets a game ready. Its threads then play at the same time."""

from threading import RLock

PREPARING = RLock()
"""A cache lets two threads both work out what it lacks, which would give two wasmtime engines or
two copies of a rules file. And Python 3.11's `ast.parse` fails if two threads are in it.
"""
