"""Many runs, their records, and what can be concluded from them."""
