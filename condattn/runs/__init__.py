"""One run from end to end: resources in, a record and a checkpoint out."""
