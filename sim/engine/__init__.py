"""The engine: steps, chance and choice, the world and the schedule. It names no rule system."""
