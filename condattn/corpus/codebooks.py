"""A codebook's view of a corpus's texts, for the linear model to start from."""

import heapq
from pathlib import Path

from condattn.classify.belief import prior_of
from condattn.classify.codebooks import MOST_UNLABELLED, with_closeness
from condattn.classify.linear.features import BeliefInputs, CodebookScores
from condattn.classify.objectives import objective_of
from condattn.corpus.config import ModelConfig
from condattn.corpus.linear import whole_texts
from condattn.corpus.source import Source
from condattn.data.codebook import NO_CODEBOOK, Codebook
from condattn.data.splitting import text_identity
from condattn.data.targets import Target
from condattn.text.features import Features


def codebook_scores(
    source: Source, target: Target, lexicons: Features, given: Codebook | None, config: ModelConfig
) -> CodebookScores | None:
    """They are learned from a sample of the corpus, and from no label, so all folds can share them."""
    if not config.codebook or config.codebook == NO_CODEBOOK:
        return None
    notes: list[str] = []
    if given and not any(code.keywords or code.description for code in given.codes):
        given = None  # it says no more than the classes' names, which need not be words
    features = with_closeness(lexicons, given, Path(config.codebook).name, target, notes)
    source.note(*notes)
    if not features.has_codebook:
        source.warn("The classes' names were not used as a codebook, since they are no English words.")
        return None
    source.watcher.stage("Reading the texts by the codebook")
    texts = (text for block in source.stream for text in block.texts if text)
    sample = whole_texts(heapq.nsmallest(MOST_UNLABELLED, texts, key=text_identity), source.tokenizer)
    inputs = BeliefInputs(features, config.vectors)
    return CodebookScores(inputs, prior_of(inputs(sample), features, objective_of(target, [])).scores)
