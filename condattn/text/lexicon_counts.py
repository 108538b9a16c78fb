"""What the lexicons say about whole texts, for linear models."""

import numpy as np
from scipy import sparse

from condattn.text.corpus import TokenizedTexts


def lexicon_counts(corpus: TokenizedTexts, lexicon: np.ndarray, lexicon_ids: np.ndarray) -> sparse.csr_array:
    """[texts, 2C], as `Classifier` works them out: sums over a text's tokens, over the root of its length."""
    lengths = corpus.lengths
    shares = np.repeat(np.maximum(lengths, 1) ** -0.5, lengths)
    tokens = sparse.csr_array((shares, lexicon_ids, corpus.offsets), (len(lengths), len(lexicon)))
    return tokens @ sparse.csr_array(np.hstack([lexicon, -lexicon]).clip(min=0))
