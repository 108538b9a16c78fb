"""Linear classifiers: a regression on the text, with or without counts of lexicon words."""

LINEAR = "linear"
FORMAT_VERSION = 2
TERMS = "terms.json"
