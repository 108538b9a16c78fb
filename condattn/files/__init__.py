"""Readers and writers of users' files. They give and take what `condattn.data` declares.

Start with `table`, which opens any format as named columns. `dataset_file` and `lexicon_file` build on it.
"""
