"""Compiling a system's kernel: from the Python of `kernel/kit.py` to plain kernel code."""
