"""The record of a network that has just been trained."""

from datetime import date
from importlib.metadata import version

from condattn.classify.config import Config
from condattn.classify.predictor import Predictor
from condattn.classify.record import RunRecord
from condattn.core.hardware import Hardware
from condattn.core.progress import EpochReport
from condattn.runs.record import software_versions
from condattn.text.tuning import TunedEncoder


def record_of(
    trained: Predictor,
    *,
    config: Config,
    hardware: Hardware,
    curves: list[EpochReport],
    dataset: str,
    fingerprint: str,
    metric: str,
    rows: dict[str, int],
) -> RunRecord:
    """As yet without a command or scores. `fingerprint` is the dataset's."""
    features = trained.features
    embedder = trained.embedder
    tuned = embedder.weights.values() if isinstance(embedder, TunedEncoder) else ()
    own_versions = {"pipeline": str(trained.reading.tokenizer.pipeline), "numpy": version("numpy")}
    return RunRecord(
        config=config,
        command="",
        dataset=dataset,
        target=trained.target,
        metric=metric,
        rows=rows,
        lexicons=[lexicon.name for lexicon in features.lexicons],
        fingerprints={
            "dataset": fingerprint,
            "embedder": embedder.fingerprint,
            "lexicons": features.fingerprint if features.lexicons else "",
        },
        versions=software_versions() | own_versions | embedder.versions(),
        hardware=hardware,
        parameters=sum(parameter.numel() for parameter in (*trained.model.parameters(), *tuned)),
        curves=curves,
        best_epoch=curves[-1].best_epoch,
        test=None,
        references={},
        seconds=round(sum(report.seconds for report in curves), 1),
        date=date.today().isoformat(),
    )
