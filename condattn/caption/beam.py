"""Beam search, for a batch of pictures at once."""

import math

import torch

from condattn.caption.model import Decoder, Regions
from condattn.caption.vocabulary import END, LONGEST_CAPTION, PAD, START, UNKNOWN


@torch.inference_mode()
def beam_search(model: Decoder, regions: Regions, beam: int) -> list[list[int]]:
    """Each picture's words. Of the beams that are left at the end, the one with the likeliest mean word wins."""
    h = regions.h
    pictures = torch.arange(len(h), device=h.device).unsqueeze(1)
    words = torch.full((len(h), 1, 1), START, device=h.device)
    scores = h.new_zeros(len(h), 1)
    state = None
    after_the_end = h.new_full((model.shape.words,), -math.inf).index_fill(0, pictures.new_tensor(PAD), 0)
    for step in range(LONGEST_CAPTION):
        if (ended := (words == END).any(dim=2)).all():
            break
        logits, _, state = model(regions, words[:, :, -1:], state)
        log_probabilities = logits[:, :, 0].log_softmax(dim=2)  # [P, beams, V]
        log_probabilities[:, :, [PAD, START, UNKNOWN]] = -math.inf
        if step == 0:  # no caption is empty
            log_probabilities[:, :, END] = -math.inf
        totals = (scores.unsqueeze(2) + torch.where(ended.unsqueeze(2), after_the_end, log_probabilities)).flatten(1)
        scores, chosen = totals.topk(min(beam, totals.shape[1]))
        parents = chosen // model.shape.words
        following = chosen % model.shape.words
        words = torch.cat([words[pictures, parents], following.unsqueeze(2)], dim=2)
        state = state[pictures, parents]
    lengths = (words[:, :, 1:] != PAD).sum(dim=2).clamp(min=1)
    best = (scores / lengths).argmax(dim=1, keepdim=True)
    return [[word for word in row if word > UNKNOWN] for row in words[pictures, best][:, 0].tolist()]
