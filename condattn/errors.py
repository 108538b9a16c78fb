"""The error that a person can mend."""

from collections.abc import Iterable


class UserError(ValueError):
    """A mistake in what the user gave. The message names the value and the remedy, and is shown as it is."""


def unknown(kind: str, value: str, choices: Iterable[str]) -> UserError:
    return UserError(f"Unknown {kind} {value!r}. Choose one of: {', '.join(choices)}.")
