"""A project keeps a corpus, its codebook, its labels and its results in one folder.

Start with `folder`. `ledger` hands rows to coders and keeps their labels, `sheets` does the same through files, and
`refitting` keeps the model up with them.
The commands measure a project as they do any files, since `sheets` writes its labels as one.
"""
