from dataclasses import asdict, dataclass

import numpy as np
import pytest

from condattn.core.errors import UserError
from condattn.core.storage import fingerprint, from_plain, read_json, to_plain, write_json


@dataclass(frozen=True)
class Point:
    score: float

    def __post_init__(self):
        if self.score < 0:
            raise UserError("A score is never negative.")


@dataclass(frozen=True)
class Curve:
    points: tuple[Point, ...]
    name: str | None = None


def test_a_declared_record_is_stored_and_hashed_as_its_fields(tmp_path):
    curve = Curve((Point(np.float64(0.5)), Point(1e-07)))
    write_json(tmp_path / "curve.json", curve)
    assert (tmp_path / "curve.json").read_bytes() == b'{"points":[{"score":0.5},{"score":1e-07}],"name":null}\n'
    assert from_plain(Curve, read_json(tmp_path / "curve.json")) == curve
    assert fingerprint(curve) == fingerprint(asdict(curve))


def test_a_field_that_an_older_file_lacks_is_stored_and_hashed_with_its_default():
    curve = from_plain(Curve, {"points": []})
    assert to_plain(curve) == {"points": [], "name": None}
    assert fingerprint(curve) == fingerprint(Curve(()))


def test_a_record_of_another_shape_is_refused_and_its_own_checks_keep_their_words():
    with pytest.raises(ValueError, match=r"points\[0\].score"):
        from_plain(Curve, {"points": [{"score": "high"}]})
    with pytest.raises(UserError, match=r"^A score is never negative.$"):
        from_plain(Curve, {"points": [{"score": -1}]})
