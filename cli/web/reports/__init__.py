"""Reports: single HTML files that need no script and no network, and are fit to print."""
