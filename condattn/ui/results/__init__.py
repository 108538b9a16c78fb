"""The Results page.

Start with `view`, which draws an experiment. `detail` opens one dataset or one cell.
"""
