"""Where the app's own files are: beside the package in a checkout, and inside it in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
DEMO_FOLDER = APP_FOLDER / "demo_graphs"
DEVICE_VARIABLE = "FAIRGRAPH_DEVICE"
"""What the device "auto" stands for, if it is set."""
