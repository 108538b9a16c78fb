import io
import json
import random
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import torch
from conftest import ROOT, show
from PIL import Image, ImageDraw

import condattn
from benchmarks.joined_pictures import own_shares
from condattn.caption.beam import beam_search
from condattn.caption.config import DECODERS, FORMAT_VERSION, CaptionConfig
from condattn.caption.data import Captioned, load_pictures
from condattn.caption.model import CaptionerShape, Regions, new_decoder
from condattn.caption.regions import EXAMPLES
from condattn.caption.run import train_and_save
from condattn.caption.vocabulary import END, LONGEST_CAPTION, START, UNKNOWN, bleu
from condattn.core.errors import UserError
from condattn.core.progress import Watcher
from condattn.files.caption_file import read_captions
from condattn.files.picture_file import Album, decoded_picture
from condattn.runs.record import read_scored_run
from condattn.runs.scoreboard import by_dataset, runs_of, table_of

COLOURS, SHAPES = ["red", "green", "blue"], ["square", "ring", "cross"]
SIDE, CELL = 4, 8
HARBOUR = EXAMPLES / "harbour.jpg"


def shapes(draw):
    """A picture with a shape in each colour, its caption, and the cell of each colour.

    No shape gives another away: a decoder need not look at what it can infer.
    """
    picture = Image.new("RGB", (SIDE * CELL,) * 2, "white")
    pen, names = ImageDraw.Draw(picture), dict(zip(COLOURS, draw.choices(SHAPES, k=3), strict=True))
    cells = dict(zip(COLOURS, draw.sample(range(SIDE**2), 3), strict=True))
    for colour, cell in cells.items():
        name = names[colour]
        left, top = cell % SIDE * CELL, cell // SIDE * CELL
        box = (left, top, left + CELL - 1, top + CELL - 1)
        if name == "cross":
            pen.line(box, colour, 2)
            pen.line((box[0], box[3], box[2], box[1]), colour, 2)
        else:
            pen.rectangle(box, colour) if name == "square" else pen.ellipse(box, outline=colour, width=2)
    return picture, " and ".join(f"{colour} {name}" for colour, name in names.items()), cells


def write_shapes(folder, count):
    transformers = pytest.importorskip("transformers", reason="the transformers extra is not installed")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
    config = transformers.ViTConfig(image_size=SIDE * CELL, patch_size=CELL, **sizes)
    transformers.ViTModel(config).save_pretrained(folder / "encoder")
    draw, lines = random.Random(0), []
    with zipfile.ZipFile(folder / "shapes.zip", "w") as archive:
        for number in range(count):
            picture, caption, _ = shapes(draw)
            archive.writestr(f"shapes/{number}.png", saved(picture, "png"))
            lines.append(f"{number}.png#0\t{caption}")
    (folder / "captions.txt").write_text("\n".join(lines))
    return {"pictures": folder / "shapes.zip", "captions": folder / "captions.txt", "encoder": folder / "encoder"}


def saved(picture, format, **options):
    picture.save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize("decoder", DECODERS)
def test_a_decoder_learns_the_captions_and_a_shapes_word_attends_to_it(decoder, tmp_path):
    files = write_shapes(tmp_path, 400)
    config = CaptionConfig(**files, decoder=decoder, hidden_size=48, epochs=14, dropout=0, learning_rate=0.008)
    folder, record = train_and_save(config, None, Watcher())
    assert record.scores["bleu_4"] > 0.9 > record.references["the commonest caption"]["bleu_4"]

    draw = random.Random(1)
    unseen = {tmp_path / f"{number}.png": shapes(draw) for number in range(20)}
    for file, (picture, _, _) in unseen.items():
        picture.save(file)
    captioner, hits, shares = condattn.load(folder), [], []
    for file, found in zip(unseen, captioner.describe(unseen), strict=True):
        (alone,) = captioner.describe(file)
        assert alone.tokens == found.tokens and alone.attention == pytest.approx(found.attention, abs=1e-5)
        assert found.attention.sum(axis=(1, 2)) == pytest.approx(1, abs=1e-5)
        cells = unseen[file][2]
        for colour, cell in cells.items():
            grid = found.attention[found.tokens.index(colour) + 1]
            hits.append(grid.argmax() == cell)
            shares.append(grid.flat[cell])
    assert np.mean(hits) > 0.6 and np.mean(shares) > 0.4  # by chance a sixteenth, or a third among the shapes

    Image.new("RGB", (50, 50), "black").save(tmp_path / "night.png")
    assert captioner.describe(tmp_path / "night.png")[0].far_from_training


def untrained(decoder):
    torch.manual_seed(3)
    model = new_decoder(CaptionerShape(decoder, 2, 5, 8, 12)).eval().requires_grad_(False)
    model.output.weight.mul_(6)
    model.vote.weight.normal_(std=0.3)
    return model, model.see(torch.randn(6, 2, 2, 5))


@pytest.mark.parametrize("decoder", DECODERS)
def test_a_beam_of_one_is_greedy_and_a_batch_is_as_single_pictures(decoder):
    model, together = untrained(decoder)
    alone = [Regions(h[None], votes[None]) for h, votes in zip(*together, strict=True)]

    def greedy(regions):
        words = [START]
        while len(words) <= LONGEST_CAPTION and words[-1] != END:
            logits = model(regions, torch.tensor([[words]])).logits[0, 0, -1]
            allowed = [*range(UNKNOWN + 1, 12), *[END] * (len(words) > 1)]
            words.append(max(allowed, key=logits.__getitem__))
        return [word for word in words if word > UNKNOWN]

    narrow, wide = (beam_search(model, together, beam) for beam in (1, 3))
    assert narrow == list(map(greedy, alone))
    assert wide == [beam_search(model, each, 3)[0] for each in alone] != narrow


@pytest.mark.parametrize("decoder", DECODERS)
def test_a_words_probability_and_attention_are_those_of_one_table_of_regions_and_words(decoder):
    (model, regions), words = untrained(decoder), torch.randint(12, (6, 2, 4))
    logits, alpha, _ = model.decode(regions.h, words, None)
    probabilities, posterior = model(regions, words).logits.softmax(dim=3), model.posterior(regions, words)
    for at in np.ndindex(6, 2, 3):
        picture, caption, step = at
        votes = regions.h[picture].numpy() @ model.vote.weight.numpy().T
        table = alpha[at].numpy()[:, None] * np.exp(logits[at].numpy() + votes)
        assert probabilities[at].numpy() == pytest.approx(table.sum(axis=0) / table.sum(), abs=1e-5)
        column = table[:, words[picture, caption, step + 1]]
        assert posterior[at].numpy() == pytest.approx(column / column.sum(), abs=1e-5)


def test_additive_attention_against_a_loop():
    (model, (h, _)), s = untrained("rnn"), torch.randn(6, 1, 8)
    alpha, context = model.attend(s, h, model.u(h))
    w, u, b, v = (each.numpy() for each in (model.w.weight, model.u.weight, model.u.bias, model.v.weight[0]))
    raised = np.exp([v @ np.tanh(w @ s[0, 0].numpy() + u @ region + b) for region in h[0].numpy()])
    assert alpha[0, 0].numpy() == pytest.approx(raised / raised.sum(), abs=1e-6)
    assert context[0, 0].numpy() == pytest.approx(raised @ h[0].numpy() / raised.sum(), abs=1e-5)


def test_bleu_on_a_case_worked_out_by_hand():
    scores = bleu(["a b c d e", "f g h i"], [["A, b c d x."], ["z", "f g h i"]])
    assert scores == pytest.approx({"bleu_1": 8 / 9, "bleu_4": (8 / 9 * 6 / 7 * 4 / 5 * 2 / 3) ** 0.25})


COCO = {
    "images": [{"id": 7, "file_name": "a 1.jpg"}, {"id": 8, "file_name": "b2.jpg"}],
    "annotations": [{"image_id": 7, "caption": "A dog, wet"}, {"image_id": 8, "caption": "A cat"}],
}
FORMATS = {
    "coco.json": json.dumps(COCO),
    "flickr.txt": "a 1.jpg#0\tA dog, wet\nb2.jpg#0\tA cat\n",
    "kaggle.txt": 'image,caption\na 1.jpg,"A dog, wet"\nb2.jpg,A cat\n',
    "bare.csv": 'a 1.jpg,"A dog, wet"\n\nb2.jpg,A cat\n',
    "titled.csv": "Our pets\n\nCaption;File name\nA dog, wet;a 1.jpg\nA cat;b2.jpg\n",
    "rows.jsonl": '{"file_name": "a 1.jpg", "text": "A dog, wet"}\n{"file_name": "b2.jpg", "text": "A cat"}',
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_captions(name, tmp_path):
    (tmp_path / name).write_text(FORMATS[name])
    assert read_captions(tmp_path / name).by_picture == {"a 1.jpg": ["A dog, wet"], "b2.jpg": ["A cat"]}


LISTS = {
    "json.jsonl": json.dumps({"file": "a.jpg", "captions": ['A "wet", old dog', "The dog's café"]}),
    "json.csv": 'a.jpg,"[""A \\""wet\\"", old dog"", null, ""The dog\'s caf\\u00e9""]"',
    "python.tsv": """file\tcaptions\na.jpg\t['A "wet", old dog', '', "The dog's café"]""",
    "numpy.csv": 'file,captions\na.jpg,"[\'A ""wet"", old dog\'\n ""The dog\'s café""]"',
    "lines.csv": 'file,captions\na.jpg,"A ""wet"", old dog\n\nThe dog\'s café"',
}


@pytest.mark.parametrize("name", LISTS)
def test_a_list_in_a_cell_is_several_captions(name, tmp_path):
    (tmp_path / name).write_text(LISTS[name], encoding="utf-8")
    found = read_captions(tmp_path / name)
    assert found.by_picture == {"a.jpg": ['A "wet", old dog', "The dog's café"]}
    assert found.notes[-1].endswith("Read several captions in each of 1 cell.") and not found.warnings


def test_a_list_that_is_cut_short_is_named(tmp_path):
    (tmp_path / "c.tsv").write_text("a.jpg\t['A dog', 'A we\nb.jpg\t['A cat']")
    (warning,) = read_captions(tmp_path / "c.tsv").warnings
    assert "counts as one caption, for 'a.jpg'." in warning


def test_brackets_and_a_wrapped_line_are_no_list_and_an_empty_list_is_no_caption(tmp_path):
    (tmp_path / "c.csv").write_text('file,caption\na,[blurred]\nb,"A wet\ndog"\nc,[]\n')
    found = read_captions(tmp_path / "c.csv")
    assert found.by_picture == {"a": ["[blurred]"], "b": ["A wet\ndog"]} and "Left out 1 row" in found.warnings[0]


@pytest.mark.parametrize(
    ("format", "kind", "scale"),
    [("png", "<u2", 257), ("tiff", "<u2", 257), ("tiff", ">u2", 257), ("tiff", "<i4", 257), ("tiff", "<f4", 1 / 255)],
)
def test_a_dark_deep_picture_stays_as_dark(format, kind, scale):
    greys = np.array([[0, 10], [40, 60]])
    data = saved(Image.fromarray((greys * scale).astype(kind)), format)
    assert (np.asarray(decoded_picture(data, "x")) == greys[:, :, None]).all()


def test_grey_deep_transparent_and_turned_pictures():
    upright = Image.fromarray(np.uint8([[255] * 16] * 8 + [[0] * 16] * 24))
    (exif := Image.Exif())[0x0112] = 6
    see_through = Image.merge(
        "RGBA", [*Image.new("RGB", upright.size).split(), upright.point(lambda value: 255 - value)]
    )
    for data in (
        saved(upright, "webp", lossless=True),
        saved(upright.rotate(90, expand=True), "jpeg", exif=exif),
        saved(see_through, "png"),
        saved(Image.fromarray(np.asarray(upright).astype(np.uint16) * 257), "tiff"),
    ):
        assert np.abs(np.asarray(decoded_picture(data, "x"), int) - np.asarray(upright)[:, :, None]).max() < 9


def test_a_damaged_picture_is_skipped_and_named_and_a_huge_one_refused(tmp_path, cli):
    draw = random.Random(0)
    for name in "ABCD":
        shapes(draw)[0].save(tmp_path / f"{name}.PNG")
    (tmp_path / "cut.jpg").write_bytes(HARBOUR.read_bytes()[:900])
    (tmp_path / "c.csv").write_text("file,caption\na,x\nb.png,x\nold\\c.png,x\nD.PNG,x\ncut.jpg,x\ngone.png,x\n")
    config = CaptionConfig(pictures=tmp_path, captions=tmp_path / "c.csv")
    data = load_pictures(config, Watcher())
    assert sum(map(len, data.splits.values())) == 4
    assert data.warnings == [
        "Skipped 1 damaged picture: 'cut.jpg'.",
        f"Skipped 1 picture not in {tmp_path.name}: 'gone.png'.",
    ]
    described = cli("caption", "describe", "caption-rnn", tmp_path / "cut.jpg", HARBOUR)
    assert "cut.jpg is damaged" in described.err and "boats" in described.out
    assert cli("caption", "describe", "caption-rnn", tmp_path / "cut.jpg").refused("damaged")
    Image.new("1", (9000, 9000)).save(tmp_path / "A.PNG")
    with pytest.raises(UserError, match="64 million pixels"):
        load_pictures(config, Watcher())


@pytest.mark.parametrize("name", ["../a.png", "/tmp/a.png", "x\\..\\..\\a.png", "C:/a.png"])
def test_a_zip_that_reaches_outside_is_refused(name, tmp_path):
    with zipfile.ZipFile(tmp_path / "pictures.zip", "w") as archive:
        archive.writestr(name, b"")
    with pytest.raises(UserError, match="outside its folder"):
        Album(tmp_path / "pictures.zip")


def test_two_pictures_of_one_name_need_their_folders(tmp_path):
    for folder in ("cats", "dogs"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "1.jpg").touch()
    assert Album(tmp_path).find("photos/Dogs/1.jpg") == "dogs/1.jpg"
    with pytest.raises(UserError, match="may be any of"):
        Album(tmp_path).find("1.jpg")


@pytest.mark.parametrize("decoder", DECODERS)
def test_the_shipped_models_describe_the_shipped_pictures_with_no_encoder(decoder, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("condattn.caption.regions.find_encoder", None)
    found = cli("caption", "describe", f"caption-{decoder}", HARBOUR, "--json", "--figure", tmp_path / "strip.png").json
    assert "boats" in found["tokens"] and np.shape(found["attention"]) == (len(found["tokens"]), 8, 8)
    assert not found["far_from_training"] and Image.open(tmp_path / "strip.png").width > 1000


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_captioner_writes_as_it_did(version, decoder):
    fixture = ROOT / f"tests/fixtures/captioner-format-{version}"
    expected = json.loads((fixture / "expected.json").read_text())
    (found,) = condattn.load(fixture / decoder).describe_grids(np.float16([expected["regions"]]), 3)
    assert found.caption == expected[decoder]["caption"]
    assert found.attention == pytest.approx(np.array(expected[decoder]["attention"]), abs=1e-4)


def test_the_page_opens_on_two_captions_and_says_what_its_models_know():
    app = show("captions")
    assert not app.error and not app.warning and len(app.get("download_button")) == 4
    assert any("aerial views only" in each.value for each in app.markdown)


def test_the_table_counts_a_seed_once_and_judges_five():
    (table,) = map(table_of, by_dataset(runs_of("captioner") * 2))
    assert [cell.sample.n for cell in table.cells] == [5] * 4
    assert len(table.remarks) == 1 and "both seeds and test rows" in table.key


def test_a_run_without_votes_has_a_row_of_its_own():
    shipped = runs_of("captioner")
    earlier = read_scored_run(ROOT / "tests/fixtures/captioner-format-1/rnn/run.json")
    recipe = {name: value for name, value in shipped[0].recipe.items() if name in earlier.recipe}
    earlier = replace(shipped[0], model="RNN on DINOv2", recipe=recipe, seed=9)
    (models,) = by_dataset([*shipped, earlier])
    assert list(map(len, models.values())) == [5, 5, 1]


def test_a_noun_of_joined_pictures_counts_only_for_the_half_that_alone_has_it():
    pair = Captioned("", "", ["boats and a tree"]), Captioned("", "", ["trees", "a road"])
    tokens, attention = ["a", "boat", "trees", "roads"], np.tile([0.6, 0.3, 0.1], (4, 3, 1)) / 3
    assert own_shares(tokens, attention, pair, 0) == pytest.approx([0.75])
    assert own_shares(tokens, attention, pair, 1) == pytest.approx([0.25])
