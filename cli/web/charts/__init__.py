"""The charts on every page, as inline SVG."""
