import re

import pytest

from condattn.cli import parser
from condattn.cli.help import COMMON_FLAGS


def commands_of(command, path=""):
    if not hasattr(command, "commands"):
        return {path.strip(): command}
    return {
        words: found
        for name, each in command.commands.items()
        for words, found in commands_of(each, f"{path} {name}").items()
    }


COMMANDS = commands_of(parser())


def listed(result):
    assert result.status == 0
    return set(re.findall(r"^  (--[\w-]+)", result.out, re.MULTILINE)) - {"--help", "--help-all", "--json"}


@pytest.mark.parametrize("words", COMMANDS)
def test_help_shows_at_most_a_dozen_flags_and_help_all_the_rest(words, cli):
    flags = {each.opts[0] for each in COMMANDS[words].params if each.param_type_name == "option"}
    shown = cli(*words.split(), "--help")
    assert len(listed(shown)) <= 12
    if words in COMMON_FLAGS:
        assert "--help-all" in shown.out
        shown = cli(*words.split(), "--help-all")  # also where other flags are required
    assert listed(shown) == flags - {"--help-all", "--json"}


@pytest.mark.parametrize("words", COMMON_FLAGS)
def test_the_common_flags_exist(words):
    flags = {each.opts[0].removeprefix("--") for each in COMMANDS[words].params}
    assert not set(COMMON_FLAGS[words].split()) - flags


def test_a_slip_in_a_flag_that_help_leaves_out_is_still_put_right(cli):
    assert "--hidden-size" in cli("train", "--hiden-size=8").err
