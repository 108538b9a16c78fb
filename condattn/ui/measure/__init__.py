"""The Measure page.

Start with `files`, which asks what is measured, and `work`, which gets a result. Most other modules draw one thing that
can be asked.
"""
