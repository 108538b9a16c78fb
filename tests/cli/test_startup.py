"""What the command line does before it loads PyTorch."""

import subprocess
import sys

import pytest
from conftest import ROOT

ROWS = [(f"the {thing} was {how}", how) for thing in ("tea", "bus", "bed", "map") for how in ("fine", "poor")]


def test_help_results_and_the_list_of_models_start_without_torch():
    script = (
        "import sys, contextlib\n"
        "from condattn.cli import main\n"
        "for arguments in ('--help', 'train --help-all', 'results', 'models list', 'qa results'):\n"
        "    with contextlib.suppress(SystemExit): main(arguments.split())\n"
        "assert 'torch' not in sys.modules"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, encoding="utf-8")
    assert all(words in output for words in ("--hidden-size", "n=10", "sst5-guided"))


_REFUSING = """
import contextlib, io, sys
from condattn.cli import main
for command in sys.argv[1:]:
    with contextlib.redirect_stderr(io.StringIO()) as told:
        try:
            main(command.split())
        except SystemExit as ended:
            status = ended.code
    assert status == 2 and "limit" in told.getvalue(), (command, told.getvalue())
    assert "torch" not in sys.modules, command
"""
_PAST_A_LIMIT = [
    "train --data long.csv",
    "train --dataset starter --lexicon wide.csv",
    "train --dataset starter --vectors wide.vec",
    "experiment --data long.csv --out runs",
    "study --data long.csv --lexicon afinn",
    "study --dataset starter --lexicon wide.csv",
    "predict sst5-baseline --input long.csv",
    "examples sst5-baseline sst5-guided --data long.csv",
    "qa train --data long.csv",
    "caption train --pictures . --captions long.csv",
]


@pytest.mark.slow
def test_a_limit_is_checked_before_pytorch_is_loaded(save, tmp_path):
    save([("text", "label"), *ROWS, ("so long " * 200_000, "fine")], "long.csv")
    save([["word", *(f"c{column}" for column in range(2100))], ["good", *[1] * 2100]], "wide.csv")
    save("good" + " 0.5" * 5000, "wide.vec")
    subprocess.run([sys.executable, "-c", _REFUSING, *_PAST_A_LIMIT], cwd=tmp_path, check=True)
