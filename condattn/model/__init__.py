"""Tensors in; logits, attention and gate out."""
