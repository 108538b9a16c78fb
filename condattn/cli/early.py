"""Reading a run's files before PyTorch is imported, so that one past a limit is refused seconds sooner.

The run reads them again, which costs little beside training on them.
"""

from condattn.classify.config import Config
from condattn.cli.output import bar
from condattn.resources import library
from condattn.resources.encoders import OWN_ENCODERS


def check_files(config: Config, uses_lexicons: bool) -> None:
    if config.data and not config.codebook_file:  # with which a file may have too few rows to stand alone
        library.load_dataset(config.data)
    check_words(config, uses_lexicons)


def check_words(config: Config, uses_lexicons: bool) -> None:
    for lexicon in config.lexicons if uses_lexicons else ():
        if not library.is_named("lexicon", lexicon):
            library.load_lexicon(lexicon, config.lexicon_format)
    if config.encoder in OWN_ENCODERS and not library.is_named("vectors", config.vectors):
        with bar("Reading the vectors") as progress:
            library.load_vectors(config.vectors, progress)
