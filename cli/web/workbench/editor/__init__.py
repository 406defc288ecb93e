"""The server's side of the editor: colours, problems, sliders and saving."""
