"""Recording, repeating and comparing runs, of whatever kind of model.

Start with `record`, which says what is kept of a run, and `verdict`, which says whether one model beats another.
`table` sets them side by side, and `executing` does the runs that a `folder` lacks.
"""
