"""Layers, and the epoch loop, for any kind of model.

Start with `attention`, which has the paper's equations. `encoders` makes the states that it attends to, and `epochs`
trains a model.
"""
