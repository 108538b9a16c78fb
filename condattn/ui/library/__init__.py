"""The Library page.

Start with `model_list`. Datasets, lexicons and vectors are in `ui/resources.py`.
"""
