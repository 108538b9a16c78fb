"""Strings to tokens, and tokens to the numbers that a model reads."""
