import json
import os
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from fairgraph_core.cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def fairgraph(capsys):
    """Runs a command line in this process."""

    def run(*arguments):
        return Outcome(main([str(each) for each in arguments]), *capsys.readouterr())

    return run


@pytest.fixture
def spawn():
    """Starts a command line as a process of its own. Keywords are environment variables."""

    def start(*arguments, python=(), **environment):
        command = [sys.executable, *python, "-m", "fairgraph_core", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=os.environ | environment, **pipes)

    return start


@pytest.fixture
def people(tmp_path, monkeypatch):
    """The arguments for a small biased graph in the current folder, with awkward names."""
    rng = np.random.default_rng(0)
    group = np.arange(200) % 2
    nodes = pd.DataFrame(
        {
            "key": [f"p{number}" for number in range(200)],
            "sexe é": np.array(["[bold red]f[/]", "m\x1b[2J :smile:"])[group],
            "[/proxy]": (2.0 * group + rng.normal(size=200)).round(2),
            "it's income": rng.integers(10, 90, 200),
            "age": np.where(np.arange(200) % 25, rng.integers(18, 70, 200), -999),
            "noise": rng.normal(size=200).round(2),
        }
    )
    nodes["hired"] = np.where(nodes["it's income"] + 10 * nodes["[/proxy]"] > 60, "in", "out")
    ends = 2 * rng.integers(0, 100, (600, 2)) + np.arange(600)[:, None] % 2
    monkeypatch.chdir(tmp_path)
    nodes.to_csv("nodes.csv", index=False)
    pd.DataFrame(nodes["key"].to_numpy()[ends], columns=["a", "b"]).to_csv("edges.csv", index=False)
    return ["nodes.csv", "--edges", "edges.csv", "--sensitive", "sexe é", "--missing", "-999"]
