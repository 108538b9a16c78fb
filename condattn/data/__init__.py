"""What is in memory once a file has been read: labelled texts, lexicons, vectors, and the task that labels set.

Start with `records`, which has the containers, and `targets`, which has the three tasks.
"""
