"""The Captions page.

Start with `describing`, which shows captioners on a picture. `form` trains new ones.
"""
