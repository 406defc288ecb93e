"""What the explorer, the workbench and the reports have in common."""
