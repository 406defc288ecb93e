"""Spreadsheets: a game master's ledger of actions, or a table's list of rolls."""

from forklore.cli.importers.sheets.typed_text import dice_in, faces_in, words_in

__all__ = ["dice_in", "faces_in", "words_in"]
