"""The datasets, lexicons and word vectors that are known by name.

Start with `library`, which turns a name or a path into the thing itself. `catalogue` lists those that condattn knows,
`downloads` fetches them, and `datasets` and `lexicons` read them. `added` keeps those that a user has added.
"""
