"""A kind of model: captioners, which describe a picture and show where each word came from.

Start with `model`, the two decoders, and `run`, which trains them. `captioner` describes new pictures.
"""
