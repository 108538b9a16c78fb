"""Work that runs detached from the app, with its state on disk.

Start with `job`, which starts, reads, cancels and resumes one. `reporting` is the same job seen from its own process.
`inputs` says which of the user's data a job rests on, and `dependants` what rests on something that is to be deleted.
"""
