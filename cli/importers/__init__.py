"""Importing ledgers, sheets of rolls and chat logs. `import_file.py` is the way in.

`kinds.py` is the table of importers. Their readers, in `sheets/` and `chats/`, turn a file into the
rows of `rows.py`, and `merge/` stores those that the campaign lacks.
"""
