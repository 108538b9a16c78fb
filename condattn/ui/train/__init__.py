"""The Train page.

Start with `form`, which starts a job. `job_cards` follows it.
"""
