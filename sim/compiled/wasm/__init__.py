"""Kernel code as WebAssembly text. `kernel/__init__.py` says what kernel code is."""
