"""Lowering the systems in `systems/blocks`. Each registers its facts, actions and state."""
