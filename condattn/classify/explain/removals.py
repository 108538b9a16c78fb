"""A long text without each of its tokens in turn, for a one-way LSTM over word vectors.

The T shortened texts are nearly the same. So the lexicons are asked again only around each gap, and the LSTM reads a
shortened text only from where it starts to differ. Tests hold the logits to those of reading each text on its own.
"""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor

from condattn.classify.ensemble import members_of
from condattn.classify.model import Classifier
from condattn.classify.objectives import OBJECTIVES
from condattn.classify.predictor import Predictor
from condattn.nn.encoders import Recurrent
from condattn.text.encoding import encode
from condattn.text.features import Features
from condattn.text.matching import NEGATION_REACH, is_plain
from condattn.text.tokens import Tokenized


class _Inputs(NamedTuple):
    """The text's T tokens, and then each token again that has another lexicon row in some shortened text: N in all."""

    vectors: Tensor  # [N, W]
    lexicon: Tensor  # [N, C]
    read: Tensor  # [T + 1, T]: which of them each shortened text has at each place. The last text is the whole
    lead: int  # how far before its gap a text may start to differ


def reads_one_way(predictor: Predictor) -> bool:
    member = members_of(predictor.model)[0]
    is_built_in = isinstance(member.attention.conditioning, str)
    return isinstance(member.encoder, Recurrent) and is_built_in and not predictor.embedder.is_contextual


@torch.no_grad()
def logits_without_each(predictor: Predictor, text: Tokenized) -> Tensor:
    """[1 + T, classes]: for the whole text, and then without each token. It must have two or more."""
    inputs = _inputs_of(predictor, text)
    size = len(text.tokens)
    counts = torch.zeros(size + 1, len(inputs.vectors)).scatter_(1, inputs.read, 1 - torch.eye(size + 1, size))
    logits = [
        member.from_pooled(_pooled(member, inputs), inputs.vectors, inputs.lexicon, counts)
        for member in members_of(predictor.model.eval())
    ]
    mean = OBJECTIVES[predictor.target.TASK].mean_logits(torch.stack(logits)) if len(logits) > 1 else logits[0]
    return mean.roll(1, dims=0)


def _inputs_of(predictor: Predictor, text: Tokenized) -> _Inputs:
    words = text.words
    size = len(words)
    surroundings = _surroundings(words, predictor.features)
    stretches = [[words[place] for place in each.places] for each in surroundings]
    lexicon, ids = predictor.features.table([words, *stretches])
    whole, *by_gap = np.split(ids, np.cumsum([size, *map(len, stretches)])[:-1])

    numbers = {(place, row): place for place, row in enumerate(whole.tolist())}
    read = np.tile(np.arange(size), (size + 1, 1))
    lead = 0
    for gap, (around, rows) in enumerate(zip(surroundings, by_gap, strict=True)):
        for place, row in zip(around.places, rows.tolist(), strict=True):
            if place >= around.first_affected and row != whole[place]:
                read[gap, place] = numbers.setdefault((place, row), len(numbers))
                lead = max(lead, gap - place)

    vectors = encode([text], predictor.embedder, Features()).batch(np.array([0])).vectors
    return _Inputs(
        vectors=predictor.model.standardised(vectors)[[place for place, _ in numbers]],
        lexicon=torch.from_numpy(lexicon[[row for _, row in numbers]]),
        read=torch.from_numpy(read),
        lead=lead,
    )


class _Surroundings(NamedTuple):
    places: list[int]  # without the gap
    first_affected: int  # those before it are there for their negators


def _surroundings(words: Sequence[str], features: Features) -> list[_Surroundings]:
    """For each gap. No phrase passes a plain word, and no negation passes more of them than it can reach."""
    negation = features.tokenizer.negation
    plain = np.flatnonzero([word in features.hidden or is_plain(word, features.lexicons, negation) for word in words])
    found = []
    for gap in range(len(words)):
        before = plain[plain < gap][-NEGATION_REACH:]
        after = plain[plain > gap][:NEGATION_REACH]
        start = before[0] if len(before) == NEGATION_REACH else 0
        end = after[-1] + 1 if len(after) == NEGATION_REACH else len(words)
        places = [place for place in range(start, end) if place != gap]
        found.append(_Surroundings(places, first_affected=before[-1] + 1 if len(before) else 0))
    return found


def _pooled(member: Classifier, inputs: _Inputs) -> Tensor:
    """[T + 1, H], or with heads [T + 1, heads, H]."""
    input_weight, recurrent_weight, input_bias, recurrent_bias = cast(Recurrent, member.encoder).lstm.parameters()
    joined = member.joining(inputs.lexicon)
    tokens = inputs.vectors if joined is None else torch.cat([inputs.vectors, joined], dim=1)
    of_tokens = torch.addmm(input_bias + recurrent_bias, tokens, input_weight.T)  # [N, 4H]
    # tanh x = 2σ(2x) − 1, so that one sigmoid covers all four gates.
    doubling = torch.tensor([1, 1, 2, 1]).repeat_interleave(member.shape.hidden_size)
    of_tokens *= doubling
    of_states = (recurrent_weight.T * doubling).contiguous()

    texts, size = inputs.read.shape
    heads = member.shape.heads or 1
    memory = torch.zeros(2, texts, member.shape.hidden_size)
    states, cells = memory
    pooled = torch.zeros(texts, heads, member.shape.hidden_size)
    log_totals = torch.full((texts, heads), torch.finfo(torch.float32).min)  # of the softmax so far
    for place in range(size):
        # The last text that is read is still like the whole one, so the next starts as a copy of it.
        count = min(place + inputs.lead + 2, texts)
        read = inputs.read[:count, place]
        gates = of_tokens.index_select(0, read).addmm_(states[:count], of_states)
        admit, forget, candidate, emit = gates.sigmoid_().chunk(4, dim=1)
        at_the_gap = memory[:, place].clone()
        cell = cells[:count].mul_(forget).addcmul_(admit, candidate, value=2).sub_(admit)
        state = torch.tanh(cell, out=states[:count]).mul_(emit)
        scores = _scores(member, state, inputs.lexicon, read).view(count, heads)

        # One text has its gap here, and stays as it was.
        memory[:, place] = at_the_gap
        scores[place] = -torch.inf

        log_totals[:count] = log_totals[:count].logaddexp(scores)
        pooled[:count].lerp_(state.unsqueeze(1), (scores - log_totals[:count]).exp().unsqueeze(2))
        if count < texts:
            for each in (states, cells, pooled, log_totals):
                each[count] = each[count - 1]
    return pooled if member.shape.heads else pooled.squeeze(1)


def _scores(member: Classifier, states: Tensor, lexicon: Tensor, read: Tensor) -> Tensor:
    """Nearly all texts have the same lexicon row at a place, which is then projected only once."""
    attention = member.attention
    if attention.conditioning not in ("none", "gate", "affine", "guided"):  # whose equations broadcast one row
        return attention.scores(states, lexicon[read])[0]
    scores = attention.scores(states, lexicon[read[-1:]])[0]
    if (others := read != read[-1]).any():
        scores[others] = attention.scores(states[others], lexicon[read[others]])[0]
    return scores
