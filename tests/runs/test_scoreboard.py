from dataclasses import replace

from condattn.runs.scoreboard import by_dataset, runs_of


def test_a_run_from_before_a_setting_existed_gets_a_row_of_its_own():
    run = runs_of("captioner")[0]
    (setting, _), *others = run.recipe.items()
    (models,) = by_dataset([run, replace(run, recipe=dict(others))])
    assert list(models) == [run.model, f"{run.model}, without {setting}"]
