import ast
import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest
from conftest import ROOT

import condattn
from condattn.core.model_store import SHIPPED

KINDS = ["classify", "align", "qa", "caption"]
# A floor imports only from those before it in this list. The kinds share one, and never import each other.
FLOORS = [
    ["core"],
    ["drawing"],
    ["data"],
    ["files"],
    ["resources"],
    ["text"],
    ["nn"],
    ["jobs"],
    ["runs"],
    KINDS,
    ["kinds"],
    ["corpus", "studies"],
    ["archive", "worker"],
    ["cli"],
    ["ui"],
]


def test_requirements_match_the_project():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert (ROOT / "requirements.txt").read_text().split() == project["dependencies"]


def imported_by(source):
    """Modules' full names, however the import is spelled."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_spelling_of_an_import_is_seen():
    source = "import condattn.ui\nfrom condattn import cli\ndef f():\n    from condattn.nn.epochs import Loss"
    assert list(imported_by(source)) == ["condattn.ui", "condattn.cli", "condattn.nn.epochs.Loss"]


def test_no_modules_import_each_other_in_a_circle():
    paths = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.glob("condattn/**/*.py")}
    graph = {
        module: {
            each for name in imported_by(path.read_text(encoding="utf-8")) for each in (name, name.rpartition(".")[0])
        }
        & paths.keys()
        for module, path in paths.items()
    }
    assert "condattn.qa.checkpoint" in graph["condattn.qa.kind"]  # which is imported inside a function
    TopologicalSorter(graph).prepare()  # raises, and names the circle


def test_no_class_name_is_defined_twice():
    places = defaultdict(list)
    for path in ROOT.glob("condattn/**/*.py"):
        for name in re.findall(r"^ *class (\w+)[(:]", path.read_text(encoding="utf-8"), re.MULTILINE):
            places[name].append(path.relative_to(ROOT).as_posix())
    assert places["Target"] == ["condattn/data/targets.py"]
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


def test_no_test_module_is_imported():
    """What several need is in `conftest` or `helpers`."""
    paths = list(ROOT.glob("tests/**/*.py"))
    modules = {path.stem for path in paths if path.stem.startswith("test_")}
    assert {"test_packaging", "test_study"} <= modules
    for path in paths:
        for name in imported_by(path.read_text(encoding="utf-8")):
            assert modules.isdisjoint(name.split(".")), f"{path} imports {name}"


def test_imports_point_one_way():
    floor_of = {part: floor for floor, parts in enumerate(FLOORS) for part in parts}
    for path in (ROOT / "condattn").rglob("*.py"):
        part = path.relative_to(ROOT / "condattn").parts[0].removesuffix(".py")
        for module in imported_by(path.read_text(encoding="utf-8")) if part not in ("__init__", "__main__") else ():
            package, used, *_ = f"{module}.".split(".")
            if package == "condattn" and used not in ("", part):
                assert floor_of[used] < floor_of[part], f"{path} imports {module}"
            assert package != "streamlit" or part == "ui" or path.name == "app.py", path


def test_the_public_surface_is_what_the_manual_uses():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), ROOT / "docs/notebook.ipynb"]
    manual = "".join(path.read_text(encoding="utf-8") for path in pages)
    assert set(re.findall(r"\bcondattn\.(\w+)\(", manual)) <= set(condattn.__all__)
    for name in condattn.__all__:
        assert callable(getattr(condattn, name))
        assert re.search(rf"(condattn\.|from condattn import .*){name}\b", manual), name


def records_in(folder):
    return {
        path.relative_to(folder)
        for path in (*folder.glob("results/*/runs/*.json"), *folder.glob("results/*/verdicts.json"))
    }


@pytest.mark.slow
def test_a_wheel_predicts_from_another_folder_without_the_app_or_the_extras(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    with zipfile.ZipFile(next(WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"]))) as wheel:
        wheel.extractall(tmp_path / "site")
    bundle = tmp_path / "site/condattn/bundle"
    assert sorted(path.name for path in (bundle / "checkpoints").iterdir()) == sorted(SHIPPED)
    assert all(
        (bundle / part).exists()
        for part in ("pages/compare.py", ".streamlit/config.toml", "results/starter-study/findings.json")
    )
    assert records_in(bundle) == records_in(ROOT) != set()
    script = (
        "import sys; sys.modules.update(streamlit=None, transformers=None, distributed=None)\n"
        "from condattn import cli; from condattn.core import paths; assert paths.BUNDLE.name == 'bundle'\n"
        "cli.main(['predict', 'sst5-baseline', 'A wonderful film', '--json'])"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert "positive" in json.loads(output)["label"]


@pytest.mark.slow
def test_pages_that_run_no_model_open_without_torch():
    script = (
        "import sys\n"
        "from streamlit.testing.v1 import AppTest\n"
        "for page in sys.argv[1:]: assert not AppTest.from_file(page, default_timeout=120).run().exception\n"
        "assert 'torch' not in sys.modules"
    )
    pages = [ROOT / "pages" / f"{page}.py" for page in ("results", "library", "study", "train", "measure")]
    subprocess.run([sys.executable, "-c", script, *pages], check=True)
