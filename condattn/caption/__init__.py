"""A kind of model: captioners, which describe a picture and show where each word came from."""
