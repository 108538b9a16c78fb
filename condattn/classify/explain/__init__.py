"""Why attention moved, and whether it mattered.

Start with `tokens`, which explains one text, and `panels`, which makes its heatmap. `faithfulness` and `examples` look
at many texts, and `what_if` changes what the lexicons say.
"""
