"""The Study page.

Start with `form`, which asks for a study, and `view`, which shows what it found.
"""
