"""A study: whether a lexicon helps, what it is worth, and what is wrong with it.

Start at `runner`, which leads from what `inputs` has read to the report. `evaluator` cross-validates the models,
`verdict` compares the best of them, `audit` looks at the lexicon's entries, and `findings` declares what is stored.
"""
