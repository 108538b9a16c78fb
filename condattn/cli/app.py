"""`condattn app`."""

import os
import sys
from typing import Annotated

from typer import Option

from condattn.core import paths


def app(
    port: Annotated[int | None, Option(min=1, max=65535, help="Default: 8501, or the next free one.")] = None,
    address: Annotated[
        str | None, Option(help="Listen on this address, to let other machines in. There is no login.")
    ] = None,
    host: Annotated[list[str] | None, Option(help="A name that browsers may use for this machine. Repeatable.")] = None,
    read_only: Annotated[bool, Option("--read-only", help="No training, uploads or deletion: for a demo.")] = False,
    share_models: Annotated[
        bool, Option("--share-models", help="With --read-only: show your own lexicons, and allow exports.")
    ] = False,
    share_rows: Annotated[
        bool, Option("--share-rows", help="With --read-only: let visitors read your own data's test rows.")
    ] = False,
    headless: Annotated[bool, Option("--headless", help="Do not open a browser.")] = False,
) -> None:
    """Open the app in a browser."""
    from streamlit.web.cli import main as streamlit

    switches = {"READ_ONLY": read_only, "SHARE_MODELS": share_models, "SHARE_ROWS": share_rows}
    os.environ.update({f"CONDATTN_{name}": "1" for name, is_on in switches.items() if is_on})
    flags = {"port": port, "address": address, "headless": headless or None}
    # Streamlit reads the .streamlit/config.toml beside the script, from whichever folder it is started in.
    sys.argv = ["streamlit", "run", str(paths.BUNDLE / "app.py")]
    sys.argv += [f"--server.{name}={value}" for name, value in flags.items() if value]
    sys.argv += [f"--server.allowedHosts={name}" for name in host or ()]
    streamlit()
