"""The explorer's views. Each function takes a query or a form, and gives HTML or a redirect."""
