"""The Questions page.

Start with `asking`, which puts a question to readers. `form` trains new ones.
"""
