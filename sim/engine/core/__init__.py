"""The core types: worlds, steps, actions and rule systems."""
