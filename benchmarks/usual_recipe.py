"""gate+emb.conc. as it is usually written: a DataLoader, a packed LSTM, fp32, plain Adam and the default threads.

It gets its texts tokenised and looked up for free, and batches them by length as condattn does.
"""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from sklearn.metrics import accuracy_score, f1_score
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence
from torch.utils.data import DataLoader, Sampler

from condattn.classify.config import Config
from condattn.classify.data import Prepared
from condattn.nn.epochs import training_batches

Row = tuple[Tensor, int]
# The paper's settings, and customary ones where it gives none.
PAPER_SETTINGS: dict[str, Any] = {
    **{"hidden_size": 300, "batch_size": 64, "clip_norm": 0.5, "noise": 0.1, "dropout": 0.2},
    **{"learning_rate": 0.001, "gate_rate": 1, "weight_decay": 0, "lexicon_scale": 1},
    **{"embedding_dropout": 0, "word_dropout": 0, "lexicon_dropout": 0},
    **{"average_weights": False, "class_weights": False, "stop_on": "metric"},
}


class UsualModel(nn.Module):
    def __init__(self, vectors: Tensor, lexicon: Tensor, classes: int, config: Config) -> None:
        super().__init__()
        hidden = config.hidden_size or 0
        self.vectors = nn.Embedding.from_pretrained(vectors)
        self.lexicon = nn.Embedding.from_pretrained(lexicon)
        self.lstm = nn.LSTM(vectors.shape[1] + lexicon.shape[1], hidden, batch_first=True)
        self.noise = config.noise
        self.dropout = nn.Dropout(config.dropout)
        self.gate = nn.Linear(lexicon.shape[1], hidden)
        self.score = nn.Linear(hidden, 1, bias=False)
        self.output = nn.Linear(hidden, classes)

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        vectors = self.vectors(ids)
        lexicon = self.lexicon(ids)
        if self.training and self.noise:
            vectors = vectors + self.noise * torch.randn_like(vectors)
        packed = pack_padded_sequence(torch.cat([vectors, lexicon], dim=2), lengths, True, enforce_sorted=False)
        states = self.dropout(pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0])
        scores = self.score(torch.sigmoid(self.gate(lexicon)) * states).squeeze(2)
        weights = scores.masked_fill(torch.arange(ids.shape[1]) >= lengths[:, None], -torch.inf).softmax(dim=1)
        return self.output((weights.unsqueeze(2) * states).sum(dim=1))


class Buckets(Sampler[list[int]]):
    def __init__(self, rows: list[Row], size: int, seed: int) -> None:
        self.lengths = np.array([len(ids) for ids, _ in rows])
        self.size = size
        self.random = np.random.default_rng(seed)

    def __iter__(self) -> Iterator[list[int]]:
        return (batch.tolist() for batch in training_batches(self.lengths, self.size, self.random))


def collate(rows: list[Row]) -> tuple[Tensor, Tensor, Tensor]:
    texts = [ids for ids, _ in rows]
    return pad_sequence(texts, batch_first=True), torch.tensor([*map(len, texts)]), torch.tensor([y for _, y in rows])


def loader(rows: Any, config: Config) -> DataLoader:
    return DataLoader(rows, batch_sampler=Buckets(rows, config.batch_size, config.seed), collate_fn=collate)


class UsualRecipe:
    def __init__(self, prepared: Prepared) -> None:
        words = sorted(prepared.word_counts)
        ids = {word: index for index, word in enumerate(words)}
        lexicon, rows_of_words = prepared.features.table([word] for word in words)
        self.dataset = prepared.dataset
        self.vectors = torch.tensor(prepared.embedder.matrix(words)).float()  # type: ignore[attr-defined]
        self.lexicon = torch.tensor(lexicon[rows_of_words])
        self.splits: list[list[Row]] = []
        for name, split in prepared.dataset.splits.items():
            texts = prepared.labelled(name, prepared.features).texts.corpus.texts()
            rows = zip(texts, split.labels, strict=True)
            self.splits.append([(torch.tensor([ids[word] for word in text] or [0]), label) for text, label in rows])

    def run(self, config: Config) -> float:
        """Trains, scores the best epoch on the test set, and gives its validation score."""
        best = -1.0
        best_weights = {}
        for model, score in self.epochs(config):
            if score > best:
                best = score
                best_weights = copy.deepcopy(model.state_dict())
        model.load_state_dict(best_weights)
        self._score(model, loader(self.splits[2], config))
        return best

    def epochs(self, config: Config) -> Iterator[tuple[UsualModel, float]]:
        """The model after each, with its validation score."""
        torch.manual_seed(config.seed)
        train, validation = (loader(rows, config) for rows in self.splits[:2])
        model = UsualModel(self.vectors, self.lexicon, len(self.dataset.labels), config)
        trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
        optimizer = torch.optim.Adam(trained, config.learning_rate or 0)
        for _ in range(config.epochs or 1):
            model.train()
            for ids, lengths, labels in train:
                optimizer.zero_grad()
                nn.functional.cross_entropy(model(ids, lengths), labels).backward()
                nn.utils.clip_grad_norm_(trained, config.clip_norm)
                optimizer.step()
            yield model, self._score(model, validation)

    @torch.no_grad()
    def _score(self, model: UsualModel, batches: DataLoader) -> float:
        model.eval()
        pairs = [(labels, model(ids, lengths).argmax(dim=1)) for ids, lengths, labels in batches]
        truth, predicted = (torch.cat(side) for side in zip(*pairs, strict=True))
        if self.dataset.metric == "accuracy":
            return float(accuracy_score(truth, predicted))
        return float(f1_score(truth, predicted, average="macro"))
