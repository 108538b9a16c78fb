"""The Measure page.

Start with `projects` and `files`, which say what is measured, and `work`, which gets a result. Most other modules draw
one tab, or one part of `labelling`.
"""
