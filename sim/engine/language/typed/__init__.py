"""The typed form, which the interpreter, the solver and the compiler all read."""
