import gzip
import json
import random
import shutil

import numpy as np
import pytest
import torch
from conftest import ROOT, show, wait_for
from hypothesis import given, settings
from hypothesis import strategies as st

import condattn
from condattn.core.progress import Watcher
from condattn.drawing.answers import passage_html
from condattn.files.question_file import read_questions
from condattn.jobs.job import all_jobs
from condattn.qa import encoding
from condattn.qa.answers import Answered, squad_scores, stitched
from condattn.qa.config import QAConfig
from condattn.qa.data import load_questions
from condattn.qa.encoding import EncodedPassages, knowledge_size
from condattn.qa.model import AttentionFlow, BiDAF, ReaderShape
from condattn.qa.reader import FlowReader
from condattn.qa.relevance import seems_unrelated
from condattn.qa.run import train_and_save
from condattn.qa.words import WORDS
from condattn.resources.library import load_lexicon
from condattn.text.features import Features
from condattn.text.piece_vectors import included_vectors
from condattn.text.tokenizer import Tokenizer
from condattn.ui.questions.asking import PASSAGE, QUESTIONS

NAMES, PLACES = ["Ana", "Bo", "Cy", "Di", "Ed", "Flo"], ["Oslo", "Rome", "Lima", "New York", "Kyiv", "Bern"]
TINY = {"hidden_size": 16, "epochs": 3, "learning_rate": 0.02, "dropout": 0.0, "batch_size": 16}


def write_questions(path, passages=100):
    draw, rows = random.Random(0), ["passage,question,answer"]
    for _ in range(passages):
        facts = list(zip(draw.sample(NAMES, 3), draw.sample(PLACES, 3), strict=True))
        passage = " ".join(f"{name} lives in {place}." for name, place in facts)
        rows += [f"{passage},Where does {name} live?,{place}" for name, place in facts]
    path.write_text("\n".join(rows))
    return path


def untrained(encoder, conditioned=True):
    torch.manual_seed(0)
    features = Features() if conditioned else None
    model = BiDAF(ReaderShape(encoder, 256, knowledge_size(features), 8)).eval()
    return FlowReader(model, included_vectors("wordllama"), features)


def softmax(values):
    return np.exp(values) / np.exp(values).sum()


def test_attention_flow_on_numbers_worked_out_by_hand():
    flow = AttentionFlow(2, conditioned=True).requires_grad_(False)
    flow.w.copy_(torch.tensor([1, 0, 0, 2, 1, -1]))
    flow.matching.copy_(torch.tensor([3, 0.5]))
    h, u = torch.tensor([[[1.0, 2], [0, 1], [9, 9]]]), torch.tensor([[[1.0, 0], [2, 1], [9, 9]]])
    real, matches = torch.tensor([[True, True, False]]), torch.zeros(1, 3, 3, 2)
    assert flow(h, u, real, real, matches)[0][0, :2, :2].tolist() == [[2, 3], [0, 1]]
    matches[0, 1, 0] = 1
    similarity, joined = flow(h, u, real, real, matches)
    assert similarity[0, :2, :2].tolist() == [[2, 3], [3.5, 1]]
    # Row 1 weighs the question by σ(∓1) = 0.2689, 0.7311. The maxima 3 and 3.5 weigh the passage by 0.3775, 0.6225.
    assert joined[0, 0].tolist() == pytest.approx([1, 2, 1.7311, 0.7311, 1.7311, 1.4621, 0.3775, 2.7551], abs=1e-4)


def test_the_word_layers_and_the_output_layer_against_loops():
    model, seen = untrained("lstm").model.requires_grad_(False), {}
    model.words.register_forward_hook(lambda _, given, made: seen.update(given=given, words=made.numpy()))
    model.modelling.register_forward_hook(lambda *call: seen.update(m=call[2].numpy()))
    encoded = EncodedPassages(["Ana left Oslo.", "Who?"], included_vectors("wordllama"), Features())
    start, end, _ = model(encoded.batch(encoded.windows("Ana left Oslo.", "Who?")))
    w = {name: tensor.numpy() for name, tensor in model.state_dict().items()}

    letters, kernel = w["words.letters.weight"][seen["given"][1][0]], w["words.filters.weight"].reshape(100, 16, 5)
    windows = [np.einsum("fck,kc->f", kernel, letters[at : at + 5]) + w["words.filters.bias"] for at in range(10)]
    x = w["words.project.weight"] @ np.r_[seen["given"][0][0], np.max(windows, 0).clip(0)] + w["words.project.bias"]
    for layer in ("words.highways.0", "words.highways.1"):
        gate, changed = np.split(w[f"{layer}.weight"] @ x + w[f"{layer}.bias"], 2)
        gate = 1 / (1 + np.exp(1 - gate))
        x = gate * changed.clip(0) + (1 - gate) * x
    assert seen["words"][0] == pytest.approx(x, abs=1e-5)

    starts = softmax(np.array([w["start.weight"][0] @ state for state in seen["m"]]))
    mean, layer = starts @ seen["m"], np.hstack([w["end_own.weight"], w["end_given.weight"]])
    ends = [w["end.weight"][0] @ np.tanh(layer @ np.r_[state, mean] + w["end_own.bias"]) for state in seen["m"]]
    assert start[0].softmax(0).numpy() == pytest.approx(starts, abs=1e-5)
    assert end[0].numpy() == pytest.approx(ends, abs=1e-5)


@pytest.mark.parametrize(("encoder", "conditioned"), [("lstm", True), ("lstm", False), ("conv", True)])
def test_padding_changes_nothing(encoder, conditioned):
    pairs = [("Ana left.", "Who left Oslo so long ago?"), (PASSAGE, "Who?"), ("x", "Who left?")]
    reader = untrained(encoder, conditioned)
    for pair, together in zip(pairs, reader.read_all(pairs), strict=True):
        alone = reader.read(*pair)
        assert together.answer[:3] == alone.answer[:3]
        for part in ("start", "end", "similarity"):
            assert getattr(together, part) == pytest.approx(getattr(alone, part), abs=1e-5)


@settings(max_examples=30)
@given(st.text(st.sampled_from("aB1 .,'s\n<é\u0301\u200b😀日İß\ud83d"), max_size=40).filter(WORDS.has_any))
def test_an_answer_is_a_slice_of_the_passage(passage):
    for answer in untrained("conv").read(passage, "what?").best(3):
        assert answer.text == passage[answer.start : answer.end] == answer.text.strip() != ""


def test_the_likeliest_span_is_in_order_and_of_bounded_length():
    tokens = WORDS.tokens(passage := " ".join(f"w{at}" for at in range(50))).tokens
    start, end = np.zeros(50), np.zeros(50)
    start[[5, 45]], end[[2, 6, 7, 40, 46]] = [0.9, 0.1], [0.3, 0.2, 0.15, 0.3, 0.05]
    best = Answered(passage, tokens, start, end).best(2)
    assert [each.text for each in best] == ["w5 w6", "w45 w46"] and best[0].probability == pytest.approx(0.18)


def test_a_token_counts_in_the_window_where_it_has_most_around_it():
    assert stitched([(0, np.full(6, 1.0)), (2, np.full(6, 2.0))]).tolist() == [1, 1, 1, 1, 2, 2, 2, 2]


def test_what_a_conditioned_reader_is_told():
    texts = ["NASA landed twice, happy, in 1969. Nasa", "When did NASA land?"]
    encoded = EncodedPassages(texts, included_vectors("wordllama"), Features.of([load_lexicon("afinn")], Tokenizer()))
    known = dict(
        zip(encoded.texts[0].words, encoded.batch(encoded.windows(*texts)).passage.knowledge.tolist(), strict=True)
    )
    assert known["NASA"] == [1, 1, 0.5, 0.5, 0, 0, 1, 1, 0, 0, 0]
    assert known["landed"][:4] == [0, 1, 0, 1] and known["1969"][4:6] == [1, 1] and known[","][8] == 1
    assert known["happy"][9] == pytest.approx(0.6)


def test_squads_measures():
    given, right = ["The  Broncos!", "red fox fox", "no"], [["Denver", "broncos"], ["a fox"], ["yes"]]
    assert squad_scores(given, right) == pytest.approx({"f1": (1 + 0.5 + 0) / 3, "exact_match": 1 / 3})


@pytest.mark.parametrize(
    ("given", "right", "f1"),
    [
        ("北京大学", "北京", 2 / 3),
        ("「東京タワー」。", "東京タワー", 1),
        ("東京ﾀﾜｰ", "タワー", 3 / 4),
        ("２０１９年，", "2019年3月", 2 / 3),  # a number stays whole
        ("“长城”", "长城", 1),
        ("《Nature》", "nature！", 1),
        ("1914–18", "191418", 0),  # as in SQuAD's own script
    ],
)
def test_chinese_and_japanese_are_scored_by_character(given, right, f1):
    assert squad_scores([given], [[right]]) == pytest.approx({"f1": f1, "exact_match": float(f1 == 1)})


def test_a_question_about_something_else_is_flagged(cli):
    assert not any(seems_unrelated(PASSAGE, question) for question in (*QUESTIONS, "Who?"))
    assert not seems_unrelated("灯塔建于1874年。", "灯塔是哪年建的？")
    assert seems_unrelated("灯塔建于1874年。", "香蕉是什么颜色？")
    asking = ["qa", "answer", "qa-conditioned", "--passage", PASSAGE, "--json", "--question"]
    stray, fitting = cli(*asking, "What colour are bananas?"), cli(*asking, QUESTIONS[0])
    assert stray.json["unrelated"] and "nothing to do with" in stray.err
    assert not fitting.json["unrelated"] and not fitting.err


CONTEXT = "Oslo is cold. Far from all that, and a long way south of it, over many more hills and seas than anyone has cared to count, Ana sang of Oslo."  # noqa: E501
ASKED, AT = "What did Ana sing of?", CONTEXT.rindex("Oslo")
QA = {"id": "q", "question": ASKED, "answers": [{"text": "Oslo", "answer_start": AT}]}
MRQA = {
    "qid": "q",
    "question": ASKED,
    "answers": ["Oslo"],
    "detected_answers": [{"text": "Oslo", "char_spans": [[AT, AT + 3]]}],
}
FORMATS = {
    "squad.json": json.dumps({"data": [{"title": "T", "paragraphs": [{"context": CONTEXT, "qas": [QA]}]}]}, indent=1),
    "mrqa.jsonl.gz": '{"header": {}}\n' + json.dumps({"context": CONTEXT, "qas": [MRQA]}),
    "flat.jsonl": json.dumps(
        {"context": CONTEXT, "question": ASKED, "answers": {"text": ["Oslo"], "answer_start": [AT]}}
    ),
    "keys.jsonl": json.dumps({"Passage": CONTEXT, "Question": ASKED, "Answer": "Oslo"}),
    "table.csv": f"My questions\n\nANSWER;Question;Context\n\noslo;{ASKED};{CONTEXT}\n",
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_question(name, tmp_path):
    (tmp_path / name).write_bytes((gzip.compress if name.endswith("gz") else bytes)(FORMATS[name].encode()))
    (question,), _, warnings = read_questions(tmp_path / name)
    assert (question.passage, question.text, question.span, warnings) == (CONTEXT, ASKED, (AT, AT + 4), [])


def test_what_is_wrong_in_the_data_is_counted(tmp_path, cli):
    changes = [{"question": " "}, {"answers": []}, {"answers": [], "is_impossible": True}]
    changes += [{"answers": [{"text": text, "answer_start": AT - 3}]} for text in ("Oslo", "Rome")]
    asked = [QA | change | {"id": f"q{at}"} for at, change in enumerate(changes)]
    (file := tmp_path / "data.json").write_text(
        json.dumps({"data": [{"paragraphs": [{"context": CONTEXT, "qas": asked}]}]})
    )
    (question,), _, warnings = read_questions(file)
    assert question.span == (AT, AT + 4)
    assert [warning.removeprefix("data.json: ") for warning in warnings] == [
        "Left out 1 question with an empty question or passage (the first is 'q0').",
        "Left out 2 questions with no answer (the first is 'q1').",
        "Mended a wrong answer offset in 1 question (the first is 'q3').",
        "Left out 1 question whose answer is not in the passage (the first is 'q4').",
    ]
    lines = [
        json.loads(line) for line in cli("qa", "answer", "qa-conditioned", "--input", file, "--json").out.splitlines()
    ]
    assert [(line["id"], CONTEXT[line["start"] : line["end"]]) for line in lines] == [
        (f"q{at}", "Oslo") for at in range(1, 5)
    ]


def test_mistakes_get_one_message(tmp_path, cli, no_downloads):
    (tmp_path / "odd.csv").write_text("a,b,c\nAna left.,Who?,Ana\n")
    assert cli("qa", "answer", "qa-baseline", "--passage=Ana left.", "--question= ").refused("question is empty")
    assert cli("qa", "answer", "qa-baseline", "--passage=Ana left.").refused("--question")
    assert cli("qa", "answer", "sst5-guided", "--passage=a", "--question=b").refused("no reader")
    assert cli("qa", "train", "--data", tmp_path / "odd.csv").refused("--passage-column")
    assert cli("qa", "train").refused("resources get squad")


class Stopping(Watcher):
    def __init__(self, after=None):
        self.after, self.trained = after, set()

    def stage(self, doing, share=0.0):
        self.trained.add(doing)

    def epoch(self, report):
        if report.epoch == self.after:
            raise KeyboardInterrupt


@pytest.mark.slow
@pytest.mark.parametrize("encoder", ["lstm", "conv"])
def test_a_reader_learns_resumes_and_reads_in_windows(encoder, tmp_path, monkeypatch):
    (tmp_path / "places.txt").write_text("\n".join(PLACES))
    data = str(write_questions(tmp_path / "homes.csv"))
    config = QAConfig(data=data, encoder=encoder, lexicons=[tmp_path / "places.txt"], **TINY)
    whole, record = train_and_save(config, None, Watcher())
    assert record.scores["f1"] > 0.9 and record.rows == {"train": 243, "validation": 27, "test": 30}
    with pytest.raises(KeyboardInterrupt):
        train_and_save(config, None, Stopping(after=2))
    resumed, _ = train_and_save(config, None, watcher := Stopping())
    assert "Training, epoch 3" in watcher.trained and "Training, epoch 2" not in watcher.trained
    assert (whole / "weights.safetensors").read_bytes() == (resumed / "weights.safetensors").read_bytes()

    monkeypatch.setattr(encoding, "WINDOW", 15)
    monkeypatch.setattr(encoding, "OVERLAP", 10)
    passage = "Bo lives in Rome. Cy lives in Lima. " * 5 + "Ana lives in Kyiv. Di lives in Bern."
    assert condattn.load(whole).answer(passage, "Where does Ana live?").text == "Kyiv"


@pytest.mark.slow
def test_a_transformer_can_be_the_encoder_or_a_ready_reader(tmp_path, cli):
    transformers = pytest.importorskip("transformers", reason="the transformers extra is not installed")
    from helpers.encoders import write_encoder

    encoder, data = write_encoder(tmp_path / "bert", "WordPiece"), write_questions(tmp_path / "homes.csv", 12)
    flags = ["qa", "train", "--data", data, "--epochs=1", "--hidden-size=8", "--json", "--encoder"]
    assert condattn.load(cli(*flags, encoder).json["checkpoint"]).read(
        "The cat was so good.", "Who?"
    ).similarity.shape == (6, 2)
    assert cli(*flags, encoder, "--variant=ready").refused("not trained to answer")

    ready = shutil.copytree(encoder, tmp_path / "ready")
    transformers.BertForQuestionAnswering.from_pretrained(encoder).save_pretrained(ready)
    reader = condattn.load(cli(*flags, ready, "--variant=ready").json["checkpoint"])
    passage = "the film was so good and very dull " * 12  # several windows
    answered = reader.read(passage, "the cast")
    assert [token.text for token in answered.tokens] == passage.split()
    assert cli("qa", "answer", ready, "--passage", passage, "--question=the cast").out == f"{answered.answer.text}\n"
    assert "ready, as its makers trained it" in cli("qa", "results").out


def test_held_out_questions_share_no_passage_with_those_trained_on(tmp_path):
    splits = load_questions(QAConfig(data=str(write_questions(tmp_path / "homes.csv"))), Watcher()).splits.values()
    passages = [{question.passage for question in split} for split in splits]
    assert sum(map(len, passages)) == len(set.union(*passages))


def test_squad_has_the_published_counts(real_data):
    data = load_questions(QAConfig(), Watcher())
    train, validation, test = data.splits.values()
    assert (len(train) + len(validation), len(test), data.warnings) == (29_700, 10_507, [])
    assert {each.article for each in train}.isdisjoint(each.article for each in validation)


def test_a_passage_stays_text():
    shown = passage_html("<b>&x", [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5)], [0, 1, 0, 0, 0], [0, 0, 1, 0, 0], (1, 3))
    assert "<b>" not in shown and shown.count("<mark") == shown.count("</mark>") == 1 and "&amp;x" in shown


def test_a_first_format_reader_answers_as_it_did():
    fixture = ROOT / "tests/fixtures/reader-format-1"
    expected = json.loads((fixture / "expected.json").read_text())
    answered = condattn.load(fixture / "checkpoint").read(expected["passage"], expected["question"])
    assert answered.start == pytest.approx(expected["start"], abs=1e-4)
    assert answered.end == pytest.approx(expected["end"], abs=1e-4)


def test_the_page_opens_on_two_answers_and_says_what_is_missing():
    page = show("questions")
    assert "always picks" in page.caption[0].value and not page.warning
    assert "nothing to do with" in show("questions", question="What colour are bananas?").warning[0].value
    cards = [each.proto.body for each in page.get("html") if 'class="card"' in each.proto.body]
    assert len(cards) == 2 and ">1988 <" in cards[1]
    assert "ask a question" in show("questions", question=" ").info[0].value


@pytest.mark.slow
def test_the_page_trains_as_a_job(tmp_path):
    state = {"qa data": "Your own file", "qa file stored": write_questions(tmp_path / "homes.csv", 12), "qa epochs": 1}
    app = show("questions", questions_tab="Train your own", **state, **{"qa variants": ["conditioned"]})
    next(each for each in app.button if each.label == "Start").click().run()
    wait_for(lambda: all_jobs()[0].state() != "running")
    assert "Try it" in [each.label for each in show("questions", questions_tab="Train your own").button]
    assert any("homes" in each.value for each in show("results", results_tab="Questions").markdown)


def test_windows_without_the_answer_do_not_take_its_probability():
    other = "The committee met in the old hall, and its members talked of roads, taxes and the price of bread. " * 40
    passage = f"{other}The last keeper left in 1988 because the light had been automated. {other}"
    found = condattn.load("qa-conditioned").read(passage, "When did the last keeper leave?")
    assert found.answer.text == "1988" and found.answer.probability > 0.6
    assert (found.start.sum(), found.end.sum()) == pytest.approx((1, 1))
