import csv
import io
import json
import os
import random
import re
import shutil
import time
from pathlib import Path

import pytest
import torch
from hypothesis import settings

import condattn
from condattn.cli import main
from condattn.core.hardware import collect_garbage_seldom

pytest.register_assert_rewrite("helpers")
pytest_plugins = ["helpers.browser"]
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)
os.environ["NUMBA_DISABLE_JIT"] = "1"  # ppi-python would take seconds to compile. Numba must have this from its import
collect_garbage_seldom()

REAL_DATA = os.environ.get("CONDATTN_DATA")
ROOT = Path(__file__).parent.parent
GOOD, BAD = ["good", "great", "lovely", "superb"], ["bad", "awful", "dull", "vile"]
FILLER = ["the", "film", "was", "plot", "very", "a", "it", "and", "quite", "story", "cast", "so"]
TINY = {"hidden_size": 8, "epochs": 3, "learning_rate": 0.02, "codebook": "none"}
TINY_FLAGS = ["--hidden-size=8", "--epochs=3", "--learning-rate=0.02", "--codebook=none"]


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: "visit" not in item.fixturenames)  # the browser's are the longest


@pytest.fixture(autouse=True)
def home(request, tmp_path, monkeypatch):
    if "visit" in request.fixturenames:
        return request.getfixturevalue("served_home")
    monkeypatch.setenv("CONDATTN_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session", autouse=True)
def quicker():
    with pytest.MonkeyPatch.context() as patch:
        # Each AppTest would search every installed package for components, of which we use none.
        patch.setattr("streamlit.components.v2.manifest_scanner.scan_component_manifests", lambda: [])
        patch.setattr("condattn.jobs.job._NICENESS", 0)  # or the other tests would starve a job
        patch.setattr("os.fsync", lambda descriptor: None)  # no test cuts the power
        yield


@pytest.fixture
def few_texts_measured(monkeypatch):
    monkeypatch.setattr("condattn.ui.examples.view.SAMPLES", (2,))


@pytest.fixture
def seeded_torch():
    torch.manual_seed(0)


@pytest.fixture
def no_downloads(tmp_path, monkeypatch):
    monkeypatch.setenv("CONDATTN_DATA", str(tmp_path / "downloads"))
    return tmp_path / "downloads"


@pytest.fixture
def real_data():
    if not REAL_DATA or not (Path(REAL_DATA) / "sst5").is_dir():
        pytest.skip("CONDATTN_DATA does not name a folder with the real datasets")
    return Path(REAL_DATA)


def as_csv(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


@pytest.fixture
def save(tmp_path):
    def save(content, name="reviews.csv"):
        content = as_csv(content) if isinstance(content, list) else content
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def write_reviews(folder, labels=("negative", "positive"), rows=120):
    """A task that one word decides, its word list, and vectors for its words."""
    draw, lines = random.Random(0), ["text,label"]
    for row in range(rows):
        words = [*draw.choices(FILLER, k=draw.randint(2, 7)), draw.choice((BAD, GOOD)[row % 2])]
        draw.shuffle(words)
        lines.append(f"{' '.join(words)},{labels[row % 2]}")
    (folder / "reviews.csv").write_text("\n".join(lines) + "\n")
    (folder / "words.csv").write_text(
        "word,score\n" + "".join(f"{g},2\n{b},-4\n" for g, b in zip(GOOD, BAD, strict=True))
    )
    vectors = (
        f"{word} {(word in GOOD) - (word in BAD)} {' '.join(f'{draw.gauss(0, 0.3):.3f}' for _ in range(5))}\n"
        for word in GOOD + BAD + FILLER
    )
    (folder / "vectors.vec").write_text("".join(vectors))
    return {"data": folder / "reviews.csv", "lexicons": [folder / "words.csv"], "vectors": folder / "vectors.vec"}


def flags_for(files):
    return [
        f"--data={files['data']}",
        f"--lexicon={files['lexicons'][0]}",
        f"--vectors={files['vectors']}",
        *TINY_FLAGS,
    ]


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    return write_reviews(tmp_path_factory.mktemp("files"))


@pytest.fixture(scope="session")
def tiny(files, tmp_path_factory):
    """Gives the folder of a tiny model of any variant, trained once."""
    folder = tmp_path_factory.mktemp("models")

    def trained(variant="gate+emb.conc.", seed=0):
        out = folder / f"{variant}-{seed}"
        if not out.exists():
            condattn.train(**files, **TINY, variant=variant, seed=seed, out=out)
        return out

    return trained


@pytest.fixture
def own_model(tiny, home):
    return Path(shutil.copytree(tiny(), home / "checkpoints" / "mine"))


class Result:
    def __init__(self, status, out, err):
        self.status, self.out, self.err = status, out, err
        assert not re.search(r"(\0| |\\u0000)<--", out + err), "a mention was shown without its flag"

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refused(self, *words):
        return self.status == 2 and not self.out and all(word in self.err.splitlines()[-1] for word in words)


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Result(ended.value.code, *capsys.readouterr())

    return run


def show(page, **state):
    from streamlit.testing.v1 import AppTest

    app = AppTest.from_file(str(ROOT / "pages" / f"{page}.py"), default_timeout=120)
    for key, value in state.items():
        app.session_state[key] = value
    assert not app.run().exception
    return app


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found
