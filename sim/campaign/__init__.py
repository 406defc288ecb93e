"""Stored campaigns: playing into a log, and reading, forking and verifying one."""
