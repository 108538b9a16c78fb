"""Many runs, their records, and what can be concluded from them.

Start with `plan`, which lists the runs. `runner` does them in a `folder`, and `results` says what they found.
"""
