"""`condattn qa`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from condattn.cli.options import with_settings
from condattn.cli.output import Json, emit, emit_json, tell
from condattn.cli.scored_runs import Out, results_command, train_and_tell
from condattn.core.errors import UserError
from condattn.core.settings import built
from condattn.core.wording import counted, listed
from condattn.files.question_file import Question, QuestionFormat, read_questions
from condattn.qa.config import PUBLISHED, READER, QAConfig

program = Typer(help="Answer questions about a passage.", no_args_is_help=True)


@program.command()
@with_settings(QAConfig)
def train(out: Out = None, json: Json = False, **flags: Any) -> None:
    """Train a reader and score it. After an interruption, the same command goes on.

    Example: condattn qa train --data questions.csv --lexicon products.txt
    """
    config = built(QAConfig, flags)
    for file in filter(None, [config.data, config.test_data]):  # a refusal need not wait for PyTorch
        read_questions(Path(file).expanduser(), config)
    from condattn.qa.run import train_and_save

    train_and_tell(partial(train_and_save, config, out), config.device, json)


@program.command()
@with_settings(QuestionFormat, without=["answer_column"])
def answer(
    model: Annotated[str, Argument(help="A checkpoint's folder or name, or a ready reader's on the Hugging Face Hub.")],
    passage: Annotated[str | None, Option(metavar="TEXT", help="The text that holds the answer.")] = None,
    question: Annotated[str | None, Option(metavar="TEXT", help="What to ask of it.")] = None,
    input: Annotated[Path | None, Option(metavar="FILE", help="Many: SQuAD JSON, MRQA JSON Lines or a table.")] = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Find the answer in a passage. A reader always picks something, even if the answer is not there.

    Example: condattn qa answer qa-conditioned --passage "Ana left in 2019." --question "When did Ana leave?"
    """
    if input and passage is None and question is None:
        asked, notes, warnings = read_questions(input.expanduser(), built(QuestionFormat, flags), answered=False)
        for text in (*notes, *(f"Warning: {warning}" for warning in warnings)):
            tell(text)
    elif not input and passage is not None and question is not None:
        asked = [Question("1", "", passage, question)]
    else:
        raise UserError("Give either --passage and --question, or --input FILE.")
    from condattn.qa.checkpoint import open_reader
    from condattn.qa.relevance import seems_unrelated

    readings = open_reader(model).read_all([(each.passage, each.text) for each in asked])
    strays = []
    for each, answered in zip(asked, readings, strict=True):
        text, start, end, probability = answered.answer
        if unrelated := seems_unrelated(each.passage, each.text):
            strays.append(each.id)
        if json:
            span = {"answer": text, "start": start, "end": end}
            emit_json({"id": each.id, **span, "probability": probability, "unrelated": unrelated})
        else:
            emit(f"{each.id}: {text}" if input else text)
    if strays:
        which = f"{counted(len(strays), 'question')} ({listed(strays)})" if input else "the question"
        tell(f"Warning: The passage seems to have nothing to do with {which}. A reader picks an answer even so.")


program.command()(results_command(READER, PUBLISHED))
