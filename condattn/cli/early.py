"""Reading a file of vectors before PyTorch is imported, so that one past a limit is refused seconds sooner."""

from condattn.classify.config import Config
from condattn.cli.output import bar
from condattn.resources import library
from condattn.resources.encoders import OWN_ENCODERS


def check_vectors(config: Config) -> None:
    if config.encoder in OWN_ENCODERS and not library.is_named("vectors", config.vectors):
        with bar("Reading the vectors") as progress:
            library.load_vectors(config.vectors, progress)
