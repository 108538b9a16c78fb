"""For pages that `conftest.show` has run, without a browser."""

TABS = {
    "compare": ("tab", ["Where it moved", "Why", "What if"]),
    "measure": ("measure_tab", ["Shares", "Regression", "Scores", "Words in context", "Grow a list"]),
    "study": ("study_tab", ["Findings", "Start a new study"]),
    "train": ("unused", [""]),
    "results": ("results_tab", ["Classifiers", "Questions", "Captions"]),
    "examples": ("examples_tab", ["Texts", "Classes", "Words", "Can attention be believed?"]),
    "library": ("library_tab", ["Models", "Projects", "Datasets", "Lexicons", "Vectors", "Look up a word"]),
    "translate": ("translate_tab", ["Look up a word", "Translate a lexicon", "Align your own"]),
    "questions": ("questions_tab", ["Ask", "Train your own"]),
    "captions": ("captions_tab", ["Describe", "Train your own"]),
}


def messages(app):
    found = [*app.error, *app.warning, *app.info, *app.caption, *app.toast]
    return " ".join(each.value for each in found).replace("\\", "")


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()
