"""Dice expressions from text, with advice for what is refused."""
