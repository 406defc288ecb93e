"""Entries: a schedule written as a list of tables, where a script is text."""
