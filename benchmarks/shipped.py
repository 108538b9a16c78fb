"""The shipped models on their test sets: attention on sentiment words, and how often a negation turns the answer.

python -m benchmarks.shipped [NAME...]
"""

import sys

import numpy as np

import condattn
from condattn.classify.predictor import Predictor
from condattn.classify.run import lexicon_words_of
from condattn.core.checkpoint import CLASSIFIER, kind_of
from condattn.core.model_store import SHIPPED, find_checkpoint
from condattn.data.targets import CLASSES
from condattn.resources.library import load_dataset, load_lexicon
from condattn.text.corpus import cached_corpus
from condattn.text.entries import match_to_tokens
from condattn.text.features import Features
from condattn.text.tokenizer import Tokenizer

# Model-written, before any of these models was trained.
PRAISE = ("good", "great", "funny", "enjoyable", "interesting", "pleasant", "impressive", "beautiful", "happy", "nice")
BLAME = ("bad", "terrible", "boring", "awful", "dull", "ugly", "disappointing", "annoying", "sad", "stupid")
FRAMES = (
    ("The film is {}", "The film is not {}"),
    ("It was {}", "It wasn't {} at all"),
    ("Really {}", "Not really {}"),
    ("The story is always {}", "The story is never {}"),
)
SIDES = {"joy": 1, "positive": 1, "very positive": 1, "neutral": 0, "surprise": 0}  # all other classes are negative


def turned(model: Predictor, words: tuple[str, ...], side: int) -> str:
    """Of the plain sentences that the model puts on their side, the share that negation takes off it."""
    plain, negated = (
        np.array([SIDES.get(str(each.label), -1) for each in model.predict(f.format(w) for f in frames for w in words)])
        for frames in zip(*FRAMES, strict=True)
    )
    return f"{(negated[plain == side] != side).mean():.0%}"


def main() -> None:
    sentiment = Features(tuple(match_to_tokens(load_lexicon(name), Tokenizer())[0] for name in ("afinn", "vader")))
    print("| Model | Score | TF-IDF | On sentiment words | Their share | Praise turned | Blame turned |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in (name for name in sys.argv[1:] or SHIPPED if kind_of(find_checkpoint(name)) == CLASSIFIER):
        model = condattn.load(name)
        if (record := model.record).target.TASK != CLASSES:
            continue
        texts = load_dataset(record.dataset).test.texts
        attention = np.concatenate([each.attention for each in model.predict(texts)])
        corpus = cached_corpus(texts, record.config.reading)
        words = lexicon_words_of(sentiment, corpus, sentiment.table(corpus.texts())[1])(attention)
        assert words
        scores = (f"{100 * score:.1f}" for score in (record.score, record.references["TF-IDF logistic regression"]))
        shares = (f"{words.attention:.0%}", f"{words.tokens:.0%}", turned(model, PRAISE, 1), turned(model, BLAME, -1))
        print(f"| `{name}` | " + " | ".join([*scores, *shares]) + " |")


if __name__ == "__main__":
    main()
