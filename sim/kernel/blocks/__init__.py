"""The primitives of characters, cards, tables, rules and conditions."""
