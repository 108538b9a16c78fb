"""Measuring a corpus: shares, regression, coders' agreement, dictionary scores, words in context and words to add.

Start with `tasks`, which has a function for each thing that can be asked, and `source`, which streams the texts.
"""
