"""Measuring a corpus: shares, dictionary scores, words in context, rows to label and words to add.

Start with `tasks`, which has a function for each thing that can be asked, and `source`, which streams the texts.
"""
