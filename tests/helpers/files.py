from hypothesis import HealthCheck, settings

from condattn.files.dataset_file import read_labelled

seeded = settings(
    derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)


def pairs(file):
    rows = read_labelled(file)
    return list(zip(rows.texts, rows.labels, strict=True))
