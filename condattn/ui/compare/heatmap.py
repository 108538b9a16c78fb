"""The heatmap on the page. Streamlit's own Plotly chart is built anew at every change, and this one is updated."""

from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

from condattn.core import paths
from condattn.drawing.heatmap import Heatmap
from condattn.drawing.markup import colour

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def show_heatmap(heatmap: Heatmap) -> None:
    # Declaring a folder is Streamlit's way to serve its files.
    served = declare_component("plotly", path=paths.package_file("plotly", "package_data"))
    mount = st.components.v2.component("heatmap", js=_SCRIPT, isolate_styles=False)
    mount(key="heatmap", data=_data_of(heatmap) | {"plotly": f"component/{served.name}/plotly.min.js"})


def _data_of(heatmap: Heatmap) -> dict[str, Any]:
    return {
        "tokens": list(heatmap.tokens),
        "blocks": [
            [{"name": name, "cells": [cell._asdict() for cell in cells]} for name, cells in block]
            for block in heatmap.blocks()
        ],
        "colours": [[(shade + 1) / 2, colour(shade, 1)] for shade in (-1, -1e-9, 0, 1)],
    }
