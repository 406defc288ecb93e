"""Forms that change a scenario's text: its characters, its switches, and a fifth-edition fight."""
