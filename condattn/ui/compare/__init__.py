"""The Compare page.

Start with `choice` and `sentence`, which ask for the models and the text. `details` and `evidence` show what lies under
and beside the cards.
"""
