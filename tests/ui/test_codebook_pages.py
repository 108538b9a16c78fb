import shutil
from pathlib import Path

from conftest import ROOT, show
from streamlit.testing.v1 import AppTest


def test_train_starts_from_a_codebook_and_texts_alone(save, monkeypatch):
    plans = []

    def start_plan(plan, dataset):
        plans.append(plan)
        raise OSError("Not started.")

    monkeypatch.setattr("condattn.ui.train.form.start_plan", start_plan)
    codebook = save([["class", "keywords"], ["delay", "late, wait*"], ["other", ""]], "classes.csv")
    texts = save("we were late\nhello\n", "texts.txt")
    files = {"train codebook file stored": codebook, "train unlabelled stored": texts}
    page = show("train", **{"train data": "Your own file"}, **files)
    next(button for button in page.button if button.label == "Start").click().run()
    ((config,),) = (plan.bases for plan in plans)
    assert "baseline" not in plans[0].variants and config.unlabelled == str(texts)
    assert '"late, wait*"' in Path(config.codebook).read_text()


def test_compare_shows_a_model_with_no_score(home):
    shutil.copytree(ROOT / "tests/fixtures/format-5/unscored", home / "checkpoints/unscored")
    page = AppTest.from_file(str(ROOT / "pages/compare.py"), default_timeout=120)
    page.query_params["models"] = "unscored"
    assert not page.run().exception
    assert any("No score yet" in caption.value for caption in page.caption)
