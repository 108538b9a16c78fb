"""Datasets, lexicons and word vectors: files in, plain records out."""
