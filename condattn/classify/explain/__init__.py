"""Why attention moved, and whether it mattered."""
