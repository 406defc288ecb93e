"""The systems that have a kernel. Each has a module here, which gives it its settings and state."""

COMPILED = ("favours", "missions", "mutation", "trackers")
