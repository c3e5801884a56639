"""The `fairgraph` command."""

import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from fairgraph_core._utils.memory import OUT_OF_MEMORY, is_out_of_memory
from fairgraph_core.cli import terminal
from fairgraph_core.errors import FairGraphError

BAD_INPUT, FAULT, INTERRUPTED = 2, 3, 130
DEBUG_VARIABLE = "FAIRGRAPH_DEBUG"

_COMMANDS = {
    "app": "Start the app in your browser.",
    "audit": "Measure a graph's bias, and say where it is.",
    "debias": "Remove bias from a graph, and write the result to a folder.",
    "evaluate": "Measure the scores of a model that exists, against a policy if you give one.",
    "explain": "Split a model's gap among attributes, neighbours and links, and say who bears it.",
    "search": "Find the most accurate model that meets a policy, and check it.",
    "score": "Decide for new people with a saved run's model, and monitor their batches.",
    "apply": "Repair new people as a saved run repaired its graph.",
    "tune": "Search a method's settings for the least bias at the least change.",
    "report": "Write a saved run's HTML report, which holds aggregates only.",
}
_MODULES = dict.fromkeys(("score", "apply", "report"), "saved_run")
"""A command is the function of its name, in the module of its name unless it is listed here."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, and give its exit status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    terminal.prepare_streams()
    # Being told to stop then cleans up as Ctrl-C does.
    earlier_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = _application(arguments[0])(arguments, "fairgraph", standalone_mode=False) or 0
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except Exception as error:  # The top of the program: a traceback helps no user.
        if os.environ.get(DEBUG_VARIABLE):
            raise
        status = _explain(error, arguments[0])
    finally:
        signal.signal(signal.SIGTERM, earlier_handler)
    if status == INTERRUPTED and arguments[0] != "app":
        terminal.complain("Stopped. No file was left half-written.")
    return status


def _application(chosen: str) -> typer.Typer:
    """Only the chosen command is imported, which keeps the others' libraries out of its way."""
    application = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    application.callback()(_fairgraph)
    for name, summary in _COMMANDS.items():
        module = f"{__name__}.{_MODULES.get(name, name)}"
        command = getattr(import_module(module), name) if name == chosen else lambda: None
        application.command(name, help=summary)(command)
    return application


def _show_version(asked: bool) -> None:
    if asked:
        print(f"fairgraph {version('fairgraph-core')}")
        raise typer.Exit


def _fairgraph(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find and remove bias in graph data before a GNN is trained on it."""


def _explain(error: Exception, command: str) -> int:
    if isinstance(error, FairGraphError):
        message = str(error)
    elif isinstance(error, typer.TyperException):
        named = f" {command}" if command in _COMMANDS else ""
        message = f"{error.format_message().rstrip('.')}. See `fairgraph{named} --help`."
    elif is_out_of_memory(error):
        message = OUT_OF_MEMORY
    elif isinstance(error, OSError):
        terminal.drop_unwritten_output()
        if isinstance(error, BrokenPipeError):
            return terminal.READER_LEFT
        message = f"Could not read or write: {error}."
    else:
        terminal.complain(
            f"This is a fault in FairGraph ({type(error).__name__}: {error}). "
            f"Run it again with {DEBUG_VARIABLE}=1 for the details, and please report them."
        )
        return FAULT
    terminal.complain(f"Error: {message}".replace("?.", "?"))
    return BAD_INPUT
