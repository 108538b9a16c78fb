"""`python train.py ...` is `condattn train ...`."""

import sys

from condattn.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
