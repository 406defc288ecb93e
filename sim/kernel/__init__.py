"""The primitives of a compiled game. They are never run as Python: `compiled/wasm` reads them.

Kernel code is the part of Python that has only 64-bit whole numbers, which wrap. At the top of a
module, `name: int` is a variable, `name: list[int]` an array, and `NAME = 1` a constant. A function
that returns nothing returns 0. `machine` has what no such code can say.
"""
