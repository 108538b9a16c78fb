"""Attention as pictures. Takes plain numbers and strings, so that every other stage can use it."""
