"""The study: whether a lexicon helps, what it is worth, and what is wrong with it."""
