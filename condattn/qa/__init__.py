"""A kind of model: readers, which mark in a passage the answer to a question."""
