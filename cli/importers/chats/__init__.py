"""Chat logs. Each tool's file has `fits`, which knows its logs, and `read`, which gives their rows."""
