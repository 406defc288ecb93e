"""Merging a file's rows into a campaign: nothing twice, and corrections in their places."""
