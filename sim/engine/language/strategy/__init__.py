"""A scenario's `[[strategy]]`: rules that replace the rules of thumb at its choices."""
