"""A kind of model: two languages' word vectors in one space, and lexicons translated through it.

Start with `run.align`, which goes through the steps that `vecmap` has. `alignment` is the result, and `translation`
carries a lexicon across it.
"""
