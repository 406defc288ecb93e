"""The workbench's slow work, which runs as background jobs and reports as it goes."""
