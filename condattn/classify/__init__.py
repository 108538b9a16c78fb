"""Text classifiers with conditioned attention, from the config to the explanation."""
