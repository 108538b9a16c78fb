"""Recording, repeating and comparing runs, of whatever kind of model."""
