import ast
import json
import os
import subprocess
import sys
import tomllib
import zipfile

import pytest
from conftest import ROOT

import condattn
from condattn.inference.shelf import SHIPPED

# Data flows down this list, and imports point up it.
STAGES = [
    "drawing",
    "resources",
    "text",
    "model",
    "training",
    "inference",
    "runs",
    "experiments",
    "explanations",
    "jobs",
    "cli",
    "ui",
]


def test_requirements_match_the_project():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert (ROOT / "requirements.txt").read_text().split() == project["dependencies"]


@pytest.mark.parametrize("stage", STAGES)
def test_imports_point_one_way(stage):
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in (ROOT / "condattn" / stage).rglob("*.py")]
    modules = {node.module for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    used = {module.split(".")[1] for module in modules if module.startswith("condattn.")}
    assert used and not used & set(STAGES[STAGES.index(stage) + 1 :])


def test_the_public_surface():
    assert [callable(getattr(condattn, name)) for name in condattn.__all__] == [True] * 3


def records_in(folder):
    return {path.relative_to(folder) for path in folder.glob("results/*/runs/*.json")}


def test_a_wheel_predicts_from_another_folder_without_the_app_or_the_extras(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    with zipfile.ZipFile(next(WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"]))) as wheel:
        wheel.extractall(tmp_path / "site")
    bundle = tmp_path / "site/condattn/bundle"
    assert sorted(path.name for path in (bundle / "checkpoints").iterdir()) == sorted(SHIPPED)
    assert all((bundle / part).exists() for part in ("pages/compare.py", ".streamlit/config.toml"))
    assert records_in(bundle) == records_in(ROOT) != set()
    script = (
        "import sys; sys.modules.update(streamlit=None, transformers=None, distributed=None)\n"
        "from condattn import cli, paths; assert paths.BUNDLE.name == 'bundle'\n"
        "cli.main(['predict', 'checkpoints/sst5-baseline', 'A wonderful film', '--json'])"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert "positive" in json.loads(output)["label"]
