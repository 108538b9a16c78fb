"""Filling a report's template. Every value is escaped, and `style` is the look that all reports share."""

from pathlib import Path

import jinja2
from markupsafe import Markup


def rendered(template: Path, **values: object) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    style = Markup(Path(__file__).with_name("report.css").read_text(encoding="utf-8"))
    return environment.from_string(template.read_text(encoding="utf-8")).render(style=style, **values)
