"""`fairgraph app`."""

import socket
from typing import Annotated

import typer

from fairgraph_core.errors import FairGraphError


def app(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 8501.")
    ] = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback implies --shared.")
    ] = "127.0.0.1",
    shared: Annotated[
        bool,
        typer.Option(
            "--shared", help="For a class or a team: keep nothing on disk, and visitors apart."
        ),
    ] = False,
    no_save: Annotated[bool, typer.Option("--no-save", help="Keep no runs on disk.")] = False,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Open no browser.")] = False,
) -> None:
    _check_address(host, port or 0)
    from fairgraph_core.ui.launch import launch

    launch(port=port, host=host, shared=shared, save=not no_save, open_browser=not no_browser)


def _check_address(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, TypeError) as error:
        raise FairGraphError(
            f"The app cannot listen there: {getattr(error, 'strerror', None) or error}. "
            "Choose another --port or --host."
        ) from error
