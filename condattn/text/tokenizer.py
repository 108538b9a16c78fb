"""ekphrasis' pre-processing as one scan from left to right.

ekphrasis rewrites the whole text once for each rule, which loses the offsets and lets one rule break the next one's
input (`<3`, `20th`). Here its patterns and its emoticon table are tried at each token's start instead, within a fixed
window, so that every token keeps its span and time grows in line with length.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import regex
from ekphrasis.classes.exmanager import ExManager
from ekphrasis.dicts.emoticons import emoticons

from condattn.core import limits
from condattn.core.checkpoint import check_version
from condattn.core.errors import UserError
from condattn.core.migrations import TextRules, text_rules
from condattn.text.languages import (
    DOTLESS_I,
    ELIDING,
    ENGLISH,
    EXACT,
    UNDETERMINED,
    UNSPACED,
    Negation,
    base_form,
    negation_in,
    split_words,
)
from condattn.text.repair import repair
from condattn.text.spelling import segment, shorten
from condattn.text.tokens import Token, Tokenized

# Stored models depend on these exact rules. A change needs a new version, and the old rules kept in `migrations`.
PIPELINE_VERSION = 3
# The pipeline's version stands for these languages' negators. A model in any other language stores its own.
_NEGATION_IN_PIPELINE = ("en", "de", "es", "fr", "it")

_PLACEHOLDER_KINDS = ("url", "email", "percent", "money", "phone", "user", "time", "date", "number")
PLACEHOLDERS = frozenset(f"<{kind}>" for kind in _PLACEHOLDER_KINDS)
_ANNOTATION_KINDS = ("hashtag", "/hashtag", "allcaps", "/allcaps", "elongated", "repeated", "emphasis", "censored")
ANNOTATIONS = frozenset(f"<{kind}>" for kind in _ANNOTATION_KINDS)
LINE_BREAK = "<newline>"  # no annotation, since phrases and negation do not pass over it
TAGS = PLACEHOLDERS | ANNOTATIONS | {LINE_BREAK} | set(emoticons.values())

_WINDOW = 80
_LETTER = r"[\p{L}\p{N}_][\p{L}\p{N}\p{Mn}\p{Mc}_]*"
_APOSTROPHES = str.maketrans("’‘ʼ´`", "'''''")
_PRESENTATION_SELECTORS = str.maketrans("", "", "\ufe0e\ufe0f")  # so that ❤ and its coloured form are one token
_GAP = regex.compile(r"[\s\p{Cc}\p{Cf}\p{Cs}\ufe0e\ufe0f]*")
_LINE_END = re.compile("[\n\r\v\f\x85\u2028\u2029]")
_TWO_IS = str.maketrans("Iİ", "ıi")
_ELONGATED = re.compile(r"([a-z])\1\1")
_DRAWN_OUT = re.compile(r"(.)\1\1(?:\1+|$)")  # three inside a word may be its spelling, as in Schifffahrt
_TRIPLES = ("iii", "viii", "www", "xxx", "kkk")
_ELIDED = re.compile(r"aujourd'hui|[^']+'?", re.IGNORECASE)
_ENGLISH_NAME = "english"
_HASHTAG_PIECE = regex.compile(r"\p{N}+|\p{Lu}\p{M}*(?:\p{Ll}\p{M}*)+|(?:\p{Lu}\p{M}*)+(?!\p{Ll})|[^\p{N}\p{Lu}_#-]+")
_CONTRACTION = re.compile(r"(.+?)(n't|'ll|'re|'ve|'m|'s|'d)", re.IGNORECASE | re.ASCII)
_ENDINGS = {"n't": "not", "'ll": "will", "'re": "are", "'ve": "have", "'m": "am"}
_IRREGULAR_STEMS = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}


def _named(**patterns: str) -> str:
    return "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items())


def _faces() -> str:
    # "8)", "xp" and "d:" are more often a list item or a word than a face.
    faces = [face for face in emoticons if face.lower() == "xd" or not face[0].isalnum() or len(face) > 2]
    choices = "|".join(re.escape(face) for face in sorted(faces, key=len, reverse=True))
    return rf"(?!(?<=\w)[)\]}}>*@#]|0:3)(?:{choices})(?:(?<=\))\)+|(?<=\()\(+|(?<=3)3+|(?<=D)D+)?(?![\w/])"


_EKPHRASIS = ExManager.expressions
_UNBOUNDED = regex.compile(
    _named(
        url=r"(?i:https?://|www\.(?=\w))\S+",
        hashtag=rf"(?<![\w&])#(?!\d+\b){_LETTER}(?:-{_LETTER})*",
        overlong=rf"(?=\w{{{_WINDOW}}}){_LETTER}",
        repeated=r"[!?.…]{2,}|…",
    )
)
_WINDOWED = re.compile(
    _named(
        tag=_EKPHRASIS["TAG"],
        **{kind: _EKPHRASIS[kind.upper()] for kind in ("email", "percent", "money", "phone", "user", "date")},
        time=rf"(?:{_EKPHRASIS['TIME']})(?!\w)",
        face=_faces(),
        number=r"\d+(?:[.,']\d+)*(?![\w\ufe0f\u20e3])",
        acronym=_EKPHRASIS["ACRONYM"],
        emphasis=_EKPHRASIS["EMPHASIS"],
        censored=r"[^\W\d]+\*+[^\W\d]+\b|[^\W\d]+\*{3,}",
    )
)
_PLAIN = regex.compile(_named(word=rf"{_LETTER}(?:'{_LETTER})*\u20e3?", symbol=r"\X"))
# Most tokens are such a word or mark, and none of the slow patterns can match one, unless it is a month or a face.
_ORDINARY = re.compile(
    r" ?(?!(?i:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|xd))(?P<word>[A-Za-z][a-z]*)(?=[.,!?]?(?: |\Z))"
    r"| ?(?P<symbol>[.,!?])(?= |\Z)"
)


@dataclass(frozen=True)
class Tokenizer:
    """A checkpoint names the one that it was trained with."""

    pipeline: int = PIPELINE_VERSION
    language: str = ENGLISH
    match: str = EXACT  # or by which base form a word also meets a lexicon's entries
    whole_contractions: bool = False  # for counting words. Models read "you'll" as "you will"
    stored_negation: Negation | None = None  # a model's own, if its language's has changed since it was trained

    @property
    def name(self) -> str:
        return _ENGLISH_NAME if self.language == ENGLISH else self.language

    @property
    def rules(self) -> TextRules:
        return text_rules(self.pipeline)

    @property
    def negation(self) -> Negation:
        if not self.rules.negation:
            return Negation()
        negation = negation_in(self.language) if self.stored_negation is None else self.stored_negation
        return negation if self.rules.idioms else negation._replace(idioms=())

    @property
    def added_negation(self) -> dict[str, list[Any]] | None:
        """What the pipeline's version does not say of it, to be stored and compared."""
        if self.language in _NEGATION_IN_PIPELINE or not self.negation.negators:
            return None
        return {part: sorted(words) for part, words in self.negation._asdict().items()}

    def __call__(self, text: str) -> Tokenized:
        return _tokenize(text, self.pipeline, self.language, self.whole_contractions)

    def finds_any(self, text: str) -> bool:
        """Whether there is a token, without the cost of making them all."""
        return any(_scan(repair(text, self.pipeline).text))

    def lower(self, word: str) -> str:
        return _folded(word, self.language)

    def base_of(self, word: str) -> str | None:
        return base_form(word, self.language, self.match) if self.match != EXACT and word.isalpha() else None

    def to_json(self) -> dict[str, Any]:
        stored = {"tokenizer": self.name, "pipeline_version": self.pipeline, "match": self.match}
        return stored | {"negation": self.added_negation} if self.added_negation else stored

    def typed_words(self, text: str) -> tuple[str, ...]:
        """The tokens that a typed word becomes, without the tags around them: "GREAAAT" is "great"."""
        return tuple(token.text for token in self(text).tokens if token.end > token.start)


def stored_tokenizer(folder: Path, config: dict[str, Any]) -> Tokenizer:
    """From a checkpoint's config, which holds what `to_json` gave."""
    name = config.get("tokenizer", _ENGLISH_NAME)
    pipeline = int(config["pipeline_version"])
    check_version(folder, pipeline, PIPELINE_VERSION, "text pipeline")
    if name != _ENGLISH_NAME and not re.fullmatch("[a-z]{2,3}", name):
        raise UserError(
            f"{folder} reads text with the tokeniser {name!r}, which this condattn lacks. Upgrade condattn."
        )
    tokenizer = Tokenizer(pipeline, ENGLISH if name == _ENGLISH_NAME else name, config.get("match", EXACT))
    if tokenizer.language in _NEGATION_IN_PIPELINE:
        return tokenizer
    own = config.get("negation", {})
    negation = Negation(
        negators=frozenset(own.get("negators", ())),
        ends=frozenset(own.get("ends", ())),
        idioms=tuple(map(tuple, own.get("idioms", ()))),
    )
    as_stored = replace(tokenizer, stored_negation=negation)
    return tokenizer if as_stored.added_negation == tokenizer.added_negation else as_stored


def _tokenize(text: str, pipeline: int, language: str, whole_contractions: bool) -> Tokenized:
    if len(text) > limits.TEXT_CHARACTERS:
        raise UserError(f"A text has {len(text):,} characters, and the limit is {limits.TEXT_CHARACTERS:,}. Split it.")
    tokens: list[Token] = []
    shouted: list[Token] = []
    rules = text_rules(pipeline)
    repaired = repair(text, pipeline)
    done = 0
    has_lines = rules.line_breaks and _LINE_END.search(repaired.text)
    if not rules.dotless_i and language in DOTLESS_I:
        language = UNDETERMINED
    for kind, start, piece in _scan(repaired.text.translate(_APOSTROPHES)):
        in_capitals = piece.isupper() and kind in ("word", "censored") and not any(map(str.isdigit, piece))
        line_end = has_lines and done and _LINE_END.search(repaired.text, done, start)
        if shouted and (line_end or not in_capitals):
            tokens += _mark_capitals(shouted)
            shouted = []
        if line_end:
            tokens.append(Token(LINE_BREAK, done, done))
        done = start + len(piece)
        if whole_contractions and kind == "word" and language == ENGLISH and "'" in piece:
            kind = "contraction"
        for word, begin, end in _normalise(kind, piece, language):
            (shouted if in_capitals else tokens).append(Token(word, start + begin, start + end))
    tokens += _mark_capitals(shouted)
    if repaired.text != text:
        tokens = [Token(word, repaired.origins[start], repaired.origins[end]) for word, start, end in tokens]
    return Tokenized(text, tuple(tokens), pipeline)


def _scan(text: str) -> Iterator[tuple[str, int, str]]:
    position = 0
    while match := _ORDINARY.match(text, position) or _next_piece(text, position):
        kind = match.lastgroup or ""
        yield kind, match.start(kind), match[kind]
        position = match.end()


def _next_piece(text: str, position: int) -> re.Match[str] | regex.Match[str] | None:
    if not (gap := _GAP.match(text, position)) or (start := gap.end()) == len(text):
        return None
    return (
        _ORDINARY.match(text, start)
        or _UNBOUNDED.match(text, start)
        or _WINDOWED.match(text, start, start + _WINDOW)
        or _PLAIN.match(text, start)  # which matches anything
    )


def _mark_capitals(run: list[Token]) -> list[Token]:
    if sum(token.end - token.start for token in run) < 3:  # "I", "OK" and "TV" are no shouting
        return run
    return _wrapped("allcaps", run, run[0].start, run[-1].end)


def _wrapped(tag: str, tokens: list[Token], start: int, end: int) -> list[Token]:
    return [Token(f"<{tag}>", start, start), *tokens, Token(f"</{tag}>", end, end)]


@lru_cache(maxsize=2**16)
def _normalise(kind: str, piece: str, language: str) -> list[Token]:
    """One scanned piece as tokens, with spans counted from its own start."""
    size = len(piece)
    if kind in _PLACEHOLDER_KINDS:
        return [Token(f"<{kind}>", 0, size)]
    match kind:
        case "word":
            return _word(piece, language)
        case "hashtag":
            return _wrapped("hashtag", list(_hashtag_words(piece, language)), 0, size)
        case "face":
            face = next(piece[:end] for end in range(size, 0, -1) if piece[:end] in emoticons)
            return [Token(emoticons[face], 0, size)]
        case "repeated":
            marks = sorted(set(piece.replace("…", ".")), reverse=True)
            ends = [*range(1, len(marks)), size]
            tokens = [Token(mark, start, ends[start]) for start, mark in enumerate(marks)]
            return [*tokens, Token("<repeated>", size, size)]
        case "emphasis":
            return [Token(_folded(piece[1:-1], language), 0, size), Token("<emphasis>", size, size)]
        case "censored":
            return [Token(_folded(piece, language), 0, size), Token("<censored>", size, size)]
        case "overlong":
            return [Token("<number>", 0, size)] if piece.isdigit() else _word(piece, language)
    return [Token(_folded(piece, language), 0, size)]


def _word(piece: str, language: str) -> list[Token]:
    if language == ENGLISH:
        return _english_word(piece)
    if language in UNSPACED:
        return list(_in_turn(split_words(piece, language), language))
    tokens = []
    for token in _in_turn(_ELIDED.findall(piece) if language in ELIDING else [piece], language):
        if token.text.isalpha() and token.text not in _TRIPLES and _DRAWN_OUT.search(token.text):
            tokens += [
                token._replace(text=_DRAWN_OUT.sub(r"\1", token.text)),
                Token("<elongated>", token.end, token.end),
            ]
        else:
            tokens.append(token)
    return tokens


def _in_turn(words: Iterable[str], language: str, start: int = 0) -> Iterator[Token]:
    """Words that follow each other without a gap."""
    for word in words:
        yield Token("<number>" if word.isdigit() else _folded(word, language), start, start := start + len(word))


def _english_word(piece: str) -> list[Token]:
    size = len(piece)
    if "'" in piece and size < _WINDOW and (parts := _CONTRACTION.fullmatch(piece)):
        stem = parts[1]
        ending = parts[2].lower()
        cut = len(stem)
        if ending == "n't" and stem.lower() in _IRREGULAR_STEMS:
            return [Token(_IRREGULAR_STEMS[stem.lower()], 0, cut), Token("not", cut, size)]
        return [
            *_english_word(stem),
            Token("us" if piece.lower() == "let's" else _ENDINGS.get(ending, ending), cut, size),
        ]
    word = _folded(piece, ENGLISH)
    if _ELONGATED.search(word) and word.isalpha() and word not in _TRIPLES:
        return [Token(shorten(word), 0, size), Token("<elongated>", size, size)]
    return [Token(word, 0, size)]


def _hashtag_words(hashtag: str, language: str) -> Iterator[Token]:
    for piece in _HASHTAG_PIECE.finditer(hashtag):
        letters = piece.group()
        if language in UNSPACED:
            words: Iterable[str] = split_words(letters, language)
        else:  # capitals at the start of a piece already show where the words are
            words = segment(letters) if language == ENGLISH and not letters.istitle() else [letters]
        yield from _in_turn(words, language, piece.start())


def _folded(piece: str, language: str) -> str:
    piece = piece.translate(_TWO_IS) if language in DOTLESS_I else piece
    return unicodedata.normalize("NFC", piece[:_WINDOW].translate(_PRESENTATION_SELECTORS).lower())
