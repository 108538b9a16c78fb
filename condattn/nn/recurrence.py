"""`nn.LSTM`'s arithmetic, rearranged for fp32 on a CPU. Tests hold it to `nn.LSTM`, gradients included.

It does no work on padding, none for the frozen inputs' gradient and none for the zero lexicon rows of most words, and
it finds the recurrent weights' gradient in one large product instead of a small one for each step.
"""

from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from condattn.nn.padding import Padding


def run_lstm(
    lstm: nn.LSTM, vectors: Tensor, lexicon: Tensor | None, padding: Padding, words: Tensor | None = None
) -> Tensor:
    """The states [N, H] of `lstm` over `vectors` [N, W] joined by `lexicon` [N, C].

    With `words` [N], the tokens' vectors are `vectors[words]`, and each distinct one is multiplied only once.
    """
    order, sizes = padding.by_step()
    width = vectors.shape[1]
    input_weight, recurrent_weight, input_bias, recurrent_bias = lstm.parameters()
    project = partial(torch.addmm, input_bias + recurrent_bias, mat2=input_weight[:, :width].T)
    gates = project(vectors[order]) if words is None else project(vectors).index_select(0, words[order])  # [N, 4H]
    if lexicon is not None:
        known = lexicon.any(dim=1)[order].nonzero().squeeze(1)
        gates.index_add_(0, known, lexicon[order[known]] @ input_weight[:, width:].T)
    states = _Recurrence.apply(gates, recurrent_weight, sizes)
    return torch.empty_like(states).index_copy_(0, order, states)


class _LaterStep(NamedTuple):
    """What a step hands back to the one before it."""

    size: int  # the texts that reach it
    grad: Tensor  # of its gates
    cell_grad: Tensor
    forget: Tensor


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, gates: Tensor, weight: Tensor, sizes: list[int]) -> Tensor:
        # `gates` is overwritten with the activations: nothing else reads it, and a copy would cost a pass over memory.
        gates = gates.detach()
        hidden = weight.shape[1]
        cells, squashed, states = gates.new_empty(3, len(gates), hidden)
        # tanh x = 2σ(2x) − 1, so that one sigmoid, the faster kernel, covers all four gates.
        transposed = weight.T.clone(memory_format=torch.contiguous_format)
        transposed[:, 2 * hidden : 3 * hidden].mul_(2)
        by_gate = gates.chunk(4, dim=1)
        by_gate[2].mul_(2)
        cell = state = gates.new_zeros(sizes[0], hidden)
        minus_one = gates.new_tensor(-1)
        # With narrow states, calls cost more than arithmetic. So views are made here, all at once.
        steps = zip(*(tensor.split(sizes) for tensor in (gates, *by_gate, cells, squashed, states)), strict=True)
        for step, (gate, admit, forget, candidate, emit, new_cell, new_squashed, new_state) in enumerate(steps):
            if step and sizes[step] < sizes[step - 1]:
                cell, state = cell[: sizes[step]], state[: sizes[step]]
            if step:
                gate.addmm_(state, transposed)
            gate.sigmoid_()
            torch.add(minus_one, candidate, alpha=2, out=candidate)
            cell = torch.mul(forget, cell, out=new_cell).addcmul_(admit, candidate)
            state = torch.mul(emit, torch.tanh(cell, out=new_squashed), out=new_state)
        ctx.save_for_backward(gates, cells, squashed, states, weight)
        ctx.sizes = sizes
        return states

    @staticmethod
    def backward(ctx: Any, *output_grads: Tensor) -> tuple[Tensor, Tensor, None]:
        gates, cells, squashed, states, weight = ctx.saved_tensors
        sizes = ctx.sizes
        first = sizes[0]
        counts = torch.tensor(sizes)
        previous = torch.arange(first, len(gates)) - counts[:-1].repeat_interleave(counts[1:])  # each token's last step
        admit, forget, candidate, emit = gates.chunk(4, dim=1)

        # Whatever does not depend on later steps is worked out for all steps at once.
        grads = torch.addcmul(gates, gates, gates, value=-1)  # σ′
        by_admit, by_forget, by_candidate, by_emit = grads.chunk(4, dim=1)
        by_admit.mul_(candidate)
        by_forget[:first] = 0
        by_forget[first:].mul_(cells.index_select(0, previous))
        torch.addcmul(admit, admit * candidate, candidate, value=-1, out=by_candidate)
        by_emit.mul_(squashed)
        cell_grads = torch.addcmul(emit, states, squashed, value=-1)  # ∂h/∂c

        state_grads = output_grads[0].clone()
        by_gate = grads.unflatten(1, (4, weight.shape[1]))
        parts = grads, by_gate[:, :3], by_emit, state_grads, cell_grads, cell_grads.unsqueeze(1), forget
        steps = zip(sizes, *(tensor.split(sizes) for tensor in parts), strict=True)
        later: _LaterStep | None = None
        for size, grad, by_cell, by_state, state_grad, cell_grad, cell_grad_thrice, kept in reversed(list(steps)):
            if later:
                going_on = state_grad if later.size == size else state_grad[: later.size]
                going_on.addmm_(later.grad, weight)
            cell_grad.mul_(state_grad)
            if later:
                going_on = cell_grad if later.size == size else cell_grad[: later.size]
                going_on.addcmul_(later.cell_grad, later.forget)
            by_cell.mul_(cell_grad_thrice)
            by_state.mul_(state_grad)
            later = _LaterStep(size, grad, cell_grad, kept)
        return grads, grads[first:].T @ states.index_select(0, previous), None
