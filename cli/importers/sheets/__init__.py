"""Spreadsheets: a game master's ledger of actions, or a table's list of rolls."""
