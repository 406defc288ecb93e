"""The campaign file: a tree of events in SQLite, the tables beside it, and its export."""
