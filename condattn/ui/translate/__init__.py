"""The Translate page.

Start with `choice`, which picks an alignment. `lookup` and `review` use it, and `form` makes a new one.
"""
