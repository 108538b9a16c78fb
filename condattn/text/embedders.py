"""Choosing an embedder: from a config, or from a checkpoint."""

from pathlib import Path
from typing import Any

from condattn.core.errors import UserError
from condattn.core.migrations import portable
from condattn.core.progress import Progress, no_progress
from condattn.resources.encoders import OWN_ENCODERS, find_encoder
from condattn.text.embedder import Embedder
from condattn.text.piece_vectors import included_vectors
from condattn.text.transformer import shared_encoder
from condattn.text.tuning import stored_encoder
from condattn.text.vector_choice import word_vectors
from condattn.text.word_vectors import TableVectors


def open_embedder(encoder: str, vectors: str, device: str, progress: Progress = no_progress) -> Embedder:
    if encoder in OWN_ENCODERS:
        return word_vectors(vectors, progress)
    return shared_encoder(find_encoder(encoder, progress=progress), device)


def stored_embedder(folder: Path, saved: dict[str, Any]) -> Embedder:
    if saved["kind"] == "transformer":
        files = find_encoder(saved["name"], saved["revision"])
        return stored_encoder(folder, files, saved["tuning"]) if "tuning" in saved else shared_encoder(files, "cpu")
    if saved["kind"] == "carried":
        return TableVectors.stored_in(folder, saved["fingerprint"])
    vectors = included_vectors(saved["kind"])
    if vectors.fingerprint != portable(saved["fingerprint"]):
        raise UserError(f"{folder} was trained on other {vectors.name} vectors than these. Install condattn again.")
    return vectors
