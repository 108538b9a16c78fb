"""The Compare page.

Start with `choice` and `sentence`, which ask for the models and the text. `reading` is what a key press redraws.
`details` and `evidence` show what lies under and beside the cards.
"""
