"""The formats that users' files come in: text in any encoding, CSV, HTML and random tables."""
