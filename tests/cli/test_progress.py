from condattn.cli.output import bars


def test_a_redirected_stderr_gets_a_line_now_and_then(capsys):
    with bars() as progress:
        progress.get_time = lambda: now
        now = 100
        task = progress.add_task("Reading", total=1)
        for second in range(25):
            now = 100 + second
            progress.update(task, completed=second / 25)
    assert capsys.readouterr() == ("", "Reading: 40%\nReading: 80%\n")
