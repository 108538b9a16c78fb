"""The error that a person can mend."""

from collections.abc import Iterable

from condattn.core.mentions import with_arguments


class UserError(ValueError):
    """A mistake in what the user gave. The message names the value and the remedy, and may `mention` settings."""

    def __str__(self) -> str:
        return with_arguments(super().__str__())


def unknown(kind: str, value: str, choices: Iterable[str]) -> UserError:
    return UserError(f"Unknown {kind} {value!r}. Choose one of: {', '.join(choices)}.")


def plain_message(error: Exception) -> str:
    """With its mentions still marked, to be shown or passed on. `str(error)` is for Python alone."""
    if isinstance(error, UserError):
        return str(error.args[0])
    if isinstance(error, OSError) and error.strerror:
        place = f": {error.filename}" if error.filename else ""
        return f"{error.strerror}{place}. Check the path, its permissions and the free space on the disk."
    return str(error)


def missing_extra(what: str, extra: str) -> UserError:
    command = f'pip install ".[{extra}]"'  # cmd.exe knows no single quotes
    return UserError(f"{what} needs an extra. In condattn's folder, run: {command}")
