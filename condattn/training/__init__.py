"""A config and encoded data in; epoch reports out. Nothing here prints or saves."""
