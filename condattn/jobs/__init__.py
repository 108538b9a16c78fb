"""Commands that run detached from the app, with their state on disk."""
