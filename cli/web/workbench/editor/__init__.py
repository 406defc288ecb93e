"""What the workbench's editor is told at once, as one types: colours, problems and sliders."""
