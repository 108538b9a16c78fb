"""What data that an earlier release stored needs, to open and to predict as it did.

Values are spelled out and not imported: they describe the past, and must not follow a later change.
"""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

# What a stored run or experiment means by lacking a setting: how things were before the setting existed.
EARLIER_SETTINGS: dict[str, Any] = {
    "revision": 1,
    "members": 1,
    "conditioning": None,
    "max_rows": None,
    "balanced_sample": False,
    "word_dropout": 0.0,
    "lexicon_dropout": 0.0,
    "lexicon_scale": 1.0,
    "weight_decay": 0.0,
    "gate_rate": 1.0,
    "attention_rate": None,
    "input_gain": None,
    "start_as_baseline": True,
    "patience": None,
    "calibrate": True,
    "average_weights": False,
    "pipeline": 1,
    "phrases": False,
    "codebook": None,
    "unlabelled": None,
    "unlabelled_format": None,
    "several_labels": False,
    "lexicon_format": None,
    "language": "en",
    "match": "exact",
    "fine_tune": False,
    **dict.fromkeys(["tune", "tuned_layers", "encoder_rate", "tuning_epochs", "warm_up"]),
}

# What a stored run's file of labelled texts means: labels were classes, whatever they looked like.
EARLIER_DATA = {"task": "classes"}


def is_stored_command(given: Mapping[str, Any]) -> bool:
    """Whether these flags may be a record's from before codebooks, which spells out all that went by the rows."""
    by_rows = ("hidden_size", "learning_rate", "epochs", "embedding_dropout", "word_dropout")
    return all(given.get(name) is not None for name in by_rows)


def portable(fingerprint: str) -> str:
    """The first release stored another for wordllama on Windows, whose wheel has CRLF in its tokenizer file."""
    return "1c339932f991afb9" if fingerprint == "f5ceef8a54e74d9d" else fingerprint


def classifier_config(stored: dict[str, Any]) -> dict[str, Any]:
    """A classifier's config.json, in today's format."""
    if stored["format_version"] == 1:
        shape = dict(stored["shape"])
        shape["encoder"] = "lstm" if shape.pop("recurrent") else "projection"
        stored = stored | {"shape": shape, "lexicon_scale": 1}
    return {"members": 1, "codebook": ""} | stored


def added_resource(stored: dict[str, Any], modified: int) -> dict[str, Any]:
    """An added resource's resource.json, in today's format. `modified` is the file's time."""
    # The first release added this to the terms of a translated Empath.
    terms = stored.get("terms", "").replace("MIT; not to be passed on", "MIT")
    return {"added": modified, "earlier_names": []} | stored | {"terms": terms}


@dataclass(frozen=True)
class TextRules:
    """What a version of the text pipeline does. Today's does it all."""

    repair: bool = True
    phrases: bool = True
    negation: bool = True
    skin_tones: bool = True  # an emoji with one meets the entry without
    language_guess: bool = True
    ftfy: bool = True  # else the repair is `html_repairs`
    line_breaks: bool = True
    idioms: bool = True
    dotless_i: bool = True
    patterns: bool = True  # entries with globs, contexts and underscores


_TODAY = TextRules()
_PIPELINE_2 = TextRules(ftfy=False, line_breaks=False, idioms=False, dotless_i=False, patterns=False)
_PIPELINE_1 = replace(_PIPELINE_2, repair=False, phrases=False, negation=False, skin_tones=False, language_guess=False)
_EARLIER_RULES = {1: _PIPELINE_1, 2: _PIPELINE_2}


def text_rules(pipeline: int) -> TextRules:
    return _EARLIER_RULES.get(pipeline, _TODAY)


_HTML = re.compile(
    r"(?P<gap>(?i:(?:<|&lt;)/?(?:br|p) ?/?(?:>|&gt;)))"
    r"|&(?:amp;){0,3}(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z][a-zA-Z\d]{1,30});"
    r"|[\u00ad\u2060\ufeff]"
)
_INVISIBLE = str.maketrans("", "", "\u00ad\u2060\ufeff")


def html_repairs(text: str) -> Iterator[tuple[int, int, str]]:
    """Those of text pipeline 2: spans, each with what stands in its place."""
    for found in _HTML.finditer(text):
        escaped_once = re.sub("^&(?:amp;)+(?=.)", "&", found[0])
        meant = " " if found["gap"] else html.unescape(escaped_once).translate(_INVISIBLE)
        if len(meant) <= 1:  # else no entity after all, as in "R&D;"
            yield *found.span(), meant
