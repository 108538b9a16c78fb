"""Conditioned attention: give a text classifier's attention what lexicons know about each word."""

__version__ = "0.1.0"
