import pytest

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.files import delimited
from condattn.files.dataset_file import DataFile, read_labelled


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_huge_line_is_refused_before_any_guess(save, monkeypatch, separator):
    monkeypatch.setattr(delimited, "_fit", lambda *_: pytest.fail("the separator was guessed first"))
    table = f"text,label\nfine,good\n{'x' * limits.LINE_CHARACTERS},bad\n".replace(",", separator)
    with pytest.raises(UserError, match=r"Line 3 of reviews\.csv is longer than the limit"):
        read_labelled(DataFile(str(save(table))))
