"""Linear classifiers: a regression on the text, with or without counts of lexicon words."""
