"""Text classifiers with conditioned attention, from the config to the explanation.

Start with `model`, the network, and `fitting`, which trains it by a `config`. `inputs` reads the files that a
config names, `run` adds test scores and a checkpoint, and `predictor` answers for new texts.
"""
