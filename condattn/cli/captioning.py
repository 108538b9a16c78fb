"""`condattn caption`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from condattn.caption.config import BEAM, CAPTIONER, PUBLISHED, WIDEST_BEAM, CaptionConfig
from condattn.cli.options import Checkpoint, with_settings
from condattn.cli.output import Json, emit, emit_json, tell
from condattn.cli.scored_runs import Out, results_command, train_and_tell
from condattn.core.errors import UserError, plain_message
from condattn.core.settings import built
from condattn.files.caption_file import read_captions

program = Typer(help="Caption pictures, and see where each word came from.", no_args_is_help=True)


@program.command()
@with_settings(CaptionConfig)
def train(out: Out = None, json: Json = False, **flags: Any) -> None:
    """Train a captioner and score it. After an interruption, the same command goes on.

    Example: condattn caption train --pictures photos.zip --captions captions.csv
    """
    config = built(CaptionConfig, flags)
    for file in filter(None, [config.captions, config.test_captions]):  # a refusal need not wait for PyTorch
        read_captions(Path(file).expanduser(), config)
    from condattn.caption.run import train_and_save

    train_and_tell(partial(train_and_save, config, out), config.device, json)


@program.command()
def describe(
    model: Checkpoint,
    pictures: Annotated[list[Path], Argument(metavar="PICTURE...", help="JPEG, PNG, WebP or TIFF.")],
    beam: Annotated[int, Option(min=1, max=WIDEST_BEAM, help="1 is greedy.")] = BEAM,
    figure: Annotated[
        Path | None, Option(metavar="FILE.png|pdf", help="For one picture: each word's attention.")
    ] = None,
    json: Json = False,
) -> None:
    """Caption each picture. Among several, a damaged one is named and skipped.

    Example: condattn caption describe caption-rnn harbour.jpg --figure harbour.png
    """
    if figure and (len(pictures) > 1 or figure.exists() or figure.suffix.lower() not in (".png", ".pdf")):
        raise UserError("--figure takes one picture, and a new file that ends in .png or .pdf; nothing is overwritten.")
    from condattn.caption.captioner import FAR_FROM_TRAINING
    from condattn.caption.checkpoint import load_captioner
    from condattn.core.model_store import find_checkpoint
    from condattn.core.storage import atomic
    from condattn.drawing.pictures import strip
    from condattn.files.picture_file import DamagedPicture, decoded_picture, picture_bytes

    captioner = load_captioner(find_checkpoint(model))
    skipped = 0
    for file in pictures:
        try:
            (found,) = captioner.describe(file, beam)
        except DamagedPicture as error:
            skipped += 1
            if skipped == len(pictures):
                raise
            tell(f"Warning: {plain_message(error)}")
            continue
        if found.far_from_training:
            tell(f"Warning: {file.name}: {FAR_FROM_TRAINING}")
        if json:
            shown = {"caption": found.caption, "tokens": found.tokens, "attention": found.attention.tolist()}
            emit_json({"picture": file, **shown, "far_from_training": found.far_from_training})
        else:
            emit(f"{file}: {found.caption}" if len(pictures) > 1 else found.caption)
        if figure:
            picture = decoded_picture(picture_bytes(file.expanduser()), file.name)
            with atomic(figure) as draft:
                draft.write_bytes(strip(picture, found.tokens, found.attention, figure.suffix[1:].lower()))


program.command()(results_command(CAPTIONER, PUBLISHED))
