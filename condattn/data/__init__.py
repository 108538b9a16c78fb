"""What is in memory once a file has been read: labelled texts, lexicons, vectors, and the task that labels set.

Start with `records`, which has the containers, and `targets`, which has the three tasks. `judgements` has the
table of (row, coder, label), and is the one place where coders' labels are combined.
"""
