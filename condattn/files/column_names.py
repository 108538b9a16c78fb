"""What people call their columns. Within a role, the likelier name comes first."""

import csv
import re
from collections.abc import Iterable


def _names(spaced: str) -> tuple[str, ...]:
    return tuple(spaced.split())


TEXT = _names(
    "text sentence tweet review comment message content body utterance document post feedback response answer "
    "description verbatim sms headline question phrase input texte texto testo tekst kommentar"
)
LABEL = _names(
    "label class sentiment category emotion polarity target gold truth intent topic tag rating stars y score code "
    "klasse kategorie classe clase categoria catégorie etiqueta subcategory"
)
SPLIT = _names("split set subset partition fold")
INDEX = _names("id index idx row no nr number rank")
WORD = _names("word term token lemma entry phrase keyword expression targetword dicterm wort mot palabra parola woord")
# In a lexicon, these describe an entry and are not what it means.
REMARK = _names("note remark comment example definition")
ASIDE = (*REMARK, *TEXT, "source", "pos")
OF_DATA = (*TEXT, *LABEL, "id")
_COUNT = re.compile(
    r"(?i:(?<![a-z])(counts?|freq|frequency|frequencies|occurrences)(?![a-z])|^(n|num)[ _]?(pos|neg|$))"
    r"|[a-z](Count|Freq)|^(n|num)[A-Z_]"
)
_CODER = re.compile(r"(coder|annotator|rater|labell?er|worker)(id|name)?|completedby")
_CODERS_LABELS = re.compile(r"(label)?(coder|annotator|rater|labell?er)(\d+|[a-z])(label)?")
_ROW_ID = re.compile(rf"(row|item|doc|task|unit|case|status|{'|'.join(TEXT)})?id|documentname")
_PREDICTED = re.compile(r"predict|(?<![a-z])(preds?|model|guess)(?![a-z])", re.IGNORECASE)


def rank(name: str, role: tuple[str, ...]) -> int | None:
    """Lower is likelier: `text`, then `Reviews`, then `review_text`. None for a name that says nothing."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:80]).casefold())
    if 1 <= len(words) <= 3:
        for spelling in (words[-1], words[-1].removesuffix("s")):
            if spelling in role:
                return role.index(spelling) + (len(role) if len(words) > 1 else 0)
    return None


def suggests(name: str, role: tuple[str, ...]) -> bool:
    return rank(name, role) is not None


def is_exactly(name: str, role: tuple[str, ...]) -> bool:
    """Stricter, for cells that may be data: `great review` is a text, and `review_text` is a name."""
    return " " not in name and suggests(name, role)


def names_predictions(name: str) -> bool:
    return bool(_PREDICTED.search(name))


def names_a_count(name: str) -> bool:
    return bool(_COUNT.search(name))


def names_a_coder(name: str) -> bool:
    """`coder_1` does not, since it holds that coder's labels. Of the session ids, only Prodigy's is a coder's."""
    return name == "_session_id" or bool(_CODER.fullmatch(_squeezed(name)))


def names_a_coders_labels(name: str) -> bool:
    return bool(_CODERS_LABELS.fullmatch(_squeezed(name))) and not names_a_coder(name)


def names_a_row_id(name: str) -> bool:
    """`id` and `tweet_id` do, but `user_id` and `annotation_id` do not."""
    return bool(_ROW_ID.fullmatch(_squeezed(name)))


def _squeezed(name: str) -> str:
    return re.sub(r"[\s_.-]", "", name.casefold())


def names_an_index(name: str) -> bool:
    return name in ("", "#") or name.startswith("Unnamed: ") or suggests(name, INDEX)


def as_one_setting(columns: Iterable[str]) -> str:
    """Several are joined as in CSV."""
    names = list(columns)
    quoted = ['"' + name.replace('"', '""') + '"' if re.search('[,"]', name) else name for name in names]
    return ",".join(quoted if len(names) > 1 else names)


def listed_in(setting: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([" ".join(setting.splitlines())], skipinitialspace=True))]
