"""Work that runs detached from the app, with its state on disk."""
