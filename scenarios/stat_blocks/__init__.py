"""Turning fifth-edition stat blocks into templates. `bestiary.py` is the way in.

Each reader in `formats/` gives the plain `StatBlock` of `block.py`. `prose/` understands that as a
`Creature`, of which `writing/` makes a template in the words of the built-in `5e`.
"""
