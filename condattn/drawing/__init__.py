"""Attention as pictures. Takes plain numbers and strings, so that every other stage can use it.

Start with `panel`, one model's reading of one text. `markup` writes it as HTML, and `figure` as SVG or PNG.
"""
