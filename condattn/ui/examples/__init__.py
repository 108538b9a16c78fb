"""The Examples page.

Start with `form`, which picks two models and their texts. `view` shows how they differ.
"""
