from condattn.ui import memory
from condattn.ui.frame import heading
from condattn.ui.library.model_list import show_models
from condattn.ui.library.project_list import show_projects
from condattn.ui.resources import show_lookup, show_resources

heading("Library", "The models, data and word lists on this machine, their terms of use, and how to get more.")
models, projects, datasets, lexicons, vectors, lookup = memory.tabs(
    ["Models", "Projects", "Datasets", "Lexicons", "Vectors", "Look up a word"], "library_tab"
)
with models:
    if models.open:
        show_models()
with projects:
    if projects.open:
        show_projects()
with datasets:
    if datasets.open:
        show_resources("dataset")
with lexicons:
    if lexicons.open:
        show_resources("lexicon")
with vectors:
    if vectors.open:
        show_resources("vectors")
with lookup:
    if lookup.open:
        show_lookup()
