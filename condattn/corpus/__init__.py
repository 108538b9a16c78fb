"""Measuring a corpus: shares, dictionary scores, words in context, rows to label and words to add."""
