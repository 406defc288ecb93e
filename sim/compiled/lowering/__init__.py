"""Lowering: from a rulebook to kernel code, and to the numbers that it reads.

The files mirror those of `engine/language/interpret/`. A unit is a function that plays one script.
To hand over is to give a run up, for the interpreter to play.
"""
