"""Stored models, and predictions from them."""
