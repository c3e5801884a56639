"""The manual's examples run, its links lead somewhere, and its settings are the real ones."""

import inspect
import re
import shlex
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import fairgraph_core as fg
from docs import api
from fairgraph_core._utils.resources import DEMO_FOLDER
from fairgraph_core.cli import main

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def examples(text):
    code = "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    return code, re.findall(r"^fairgraph (?!app)(.*)", text, re.MULTILINE)


@pytest.fixture
def files_on_the_desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people = pd.read_csv(DEMO_FOLDER / "lending-nodes.csv")
    people = people.rename(columns={"community": "region"}).assign(gender=["f", "m"] * 1200)
    people.to_csv("people.csv", index=False)
    people.to_excel("people.xlsx", index=False)
    Path("ties.csv").write_bytes((DEMO_FOLDER / "lending-edges.csv").read_bytes())
    graph = fg.load("people.csv", "ties.csv", sensitive="gender")
    nx.write_graphml(graph.to_networkx(), "network.graphml")


@pytest.mark.usefixtures("files_on_the_desk")
@pytest.mark.parametrize(
    "page", sorted(page for page in PAGES if any(examples(PAGES[page]))), ids=lambda page: page.name
)
def test_the_examples_run(page, request):
    code, commands = examples(PAGES[page])
    if "german" in code:
        request.getfixturevalue("data_folder")
    exec(compile(code, str(page), "exec"), {})
    for command in commands:
        assert main(shlex.split(command, comments=True)) == 0, command


def test_every_link_leads_to_a_file_and_a_heading():
    links = [
        (page, *link)
        for page, text in PAGES.items()
        for link in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text)
    ]
    assert links
    for page, name, anchor in links:
        target = (page.parent / name).resolve() if name else page
        assert target.exists(), f"{page.name} links to {name}"
        headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
        assert anchor in ["", *anchors], f"{page.name} links to {name}#{anchor}"


@pytest.mark.parametrize(
    "kind", [fg.AuditSettings, fg.Edits, fg.Transport, fg.Weights, fg.TrainingProtocol]
)
def test_the_manual_gives_each_setting_with_its_default_and_help(kind):
    rows = "\n".join(PAGES.values()).splitlines()
    for setting in kind.describe():
        default = ("off", "on")[setting.default] if setting.kind is bool else setting.default
        parts = (f"| `{setting.name}`", f" | {default} | ", setting.help)
        assert any(all(part in row for part in parts) for row in rows), setting.name


@pytest.mark.parametrize("name", fg.__all__)
def test_each_public_name_has_its_arguments_result_and_an_example(name):
    thing = getattr(fg, name)
    text = inspect.getdoc(thing)
    assert "Examples:\n    >>> " in text
    if inspect.isfunction(thing):
        described = " ".join(re.findall(r"^    (\S[^:]*):", text.partition("Returns:")[0], re.M))
        assert set(inspect.signature(thing).parameters) <= set(re.findall(r"\w+", described))
        assert "Returns:" in text


def test_the_reference_is_what_the_docstrings_give():
    assert PAGES[api.PAGE] == api.page(), "Run `python -m docs.api`."
