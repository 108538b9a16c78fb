"""A kind of model: readers, which mark in a passage the answer to a question.

Start with `model`, the network, and `run`, which trains it. `answers` has what every reader does, ours or a ready one.
"""
