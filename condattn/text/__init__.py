"""Strings to tokens, and tokens to the numbers that a model reads.

Start with `tokenizer`, then `matching`, which finds a lexicon's entries among tokens. `encoding` joins word vectors and
lexicon rows into a model's batches. `dictionary` counts words for `corpus score` and `find`, and no model uses it.
"""
