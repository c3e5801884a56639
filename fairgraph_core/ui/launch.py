"""Starting the app from any folder."""

import os
from contextlib import suppress

from click import Abort
from streamlit.web import cli

from fairgraph_core._utils.resources import APP_FOLDER
from fairgraph_core.ui import modes


def launch(
    *,
    port: int | None = None,
    host: str = "127.0.0.1",
    shared: bool = False,
    save: bool = True,
    open_browser: bool = True,
) -> None:
    """Serve the app until it is interrupted. Without a `port`, the first free one from 8501."""
    if shared:
        os.environ[modes.SHARED_VARIABLE] = "1"
    if not save:
        os.environ[modes.NO_SAVE_VARIABLE] = "1"
    flags = [f"--server.address={host}", f"--server.headless={not open_browser}"]
    if port is not None:
        flags.append(f"--server.port={port}")
    with suppress(KeyboardInterrupt, Abort):  # Ctrl-C is how the app is meant to be stopped.
        cli.main(["run", str(APP_FOLDER / "app.py"), *flags], "streamlit", standalone_mode=False)
