"""Layers, and the epoch loop, for any kind of model."""
