"""The error that a person can mend."""

from collections.abc import Iterable


class UserError(ValueError):
    """A mistake in what the user gave. The message names the value and the remedy, and is shown as it is."""


def unknown(kind: str, value: str, choices: Iterable[str]) -> UserError:
    return UserError(f"Unknown {kind} {value!r}. Choose one of: {', '.join(choices)}.")


def plain_message(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        place = f": {error.filename}" if error.filename else ""
        return f"{error.strerror}{place}. Check the path, its permissions and the free space on the disk."
    return str(error)


def missing_extra(what: str, extra: str) -> UserError:
    command = f'pip install ".[{extra}]"'  # cmd.exe knows no single quotes
    return UserError(f"{what} needs an extra. In condattn's folder, run: {command}")
