"""The linear text model: some features of a text, and a regression on them.

`features` has the choice of features, `regressions` the two ways to fit their weights, and `model` the fitted model
with its checkpoint.
"""

LINEAR = "linear"
FORMAT_VERSION = 3
TERMS = "terms.json"
