"""The built wheel, in an environment of its own that borrows only the dependencies."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

import fairgraph_core as fg
from fairgraph_core.ui import navigation
from tests.browser.conftest import DEMO_MILLISECONDS

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "hatchling", "build", "-d", folder, "-t", "wheel",
        cwd=ROOT)  # fmt: skip
    (built,) = folder.iterdir()
    return built


@pytest.fixture(scope="module")
def scripts(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("environment"))


def install(wheel, folder):
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    run(
        sys.executable, "-m", "pip", "--python", folder, "install", "--no-deps", "--no-index", wheel
    )
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    return Path(paths["scripts"])


@pytest.fixture(scope="module")
def debiased(scripts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    run(scripts / "fairgraph", "debias", "lending", "--out", "out", cwd=folder)
    return folder / "out"


def test_the_wheel_adds_one_typed_package(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"fairgraph_core"}
    assert "fairgraph_core/py.typed" in names


def test_the_installed_command_debiases(scripts, debiased, tmp_path):
    where = "from fairgraph_core._utils.resources import APP_FOLDER; print(APP_FOLDER)"
    assert run(scripts / "python", "-c", where, cwd=tmp_path).startswith(str(scripts.parent))
    assert "district" in fg.Run.open(debiased / "run.fairgraph").result.masked


@pytest.fixture(scope="module")
def scripts_from_git(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("git")
    origin = tmp_path / "origin"
    for name in ("fairgraph_core", "pages", "demo_graphs", "static", ".streamlit"):
        if (ROOT / name).exists():
            shutil.copytree(
                ROOT / name, origin / name, ignore=shutil.ignore_patterns("__pycache__")
            )
    for file in filter(Path.is_file, ROOT.glob("[!.]*")):
        shutil.copy(file, origin)
    author = "-c", "user.name=test", "-c", "user.email=test@example.org"
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        run("git", *command, cwd=origin)
    build = "wheel", "--no-deps", "--no-index", "--no-build-isolation", f"git+{origin.as_uri()}"
    run(sys.executable, "-m", "pip", *build, cwd=tmp_path)
    return install(next(tmp_path.glob("*.whl")), tmp_path / "environment")


@pytest.mark.parametrize("installed", ["scripts", "scripts_from_git"])
def test_each_install_runs_the_demo_searches_and_applies(
    installed, request, start_server, visit, tmp_path
):
    fairgraph = request.getfixturevalue(installed) / "fairgraph"
    visitor = visit(start_server(fairgraph))
    visitor.open()
    visitor.click("Run the demo")
    expect(visitor.main).to_contain_text("The target is met", timeout=DEMO_MILLISECONDS)

    search = "search biased-attributes --limit 0.2 --serve applied --out found"
    run(fairgraph, *search.split(), cwd=tmp_path)
    people = (ROOT / "demo_graphs/biased-attributes-nodes.csv").read_text().splitlines()
    (tmp_path / "new.csv").write_text(f"{people[0]}\nnew-{people[1]}\n")
    run(fairgraph, "apply", "found/run.fairgraph", "new.csv", "--out", "grown", cwd=tmp_path)
    assert fg.load(tmp_path / "grown").node_count == 1001
    run(fairgraph, "score", "found/run.fairgraph", "new.csv", "--out", "decided", cwd=tmp_path)
    assert len((tmp_path / "decided/decisions.csv").read_text().splitlines()) == 2
    assert "def load(" in (tmp_path / "found/model.py").read_text("utf-8")
    assert "trait" in run(fairgraph, "explain", "found/run.fairgraph", cwd=tmp_path)


def test_the_installed_app_serves_every_page(scripts, debiased, start_server, visit):
    visitor = visit(start_server(scripts / "fairgraph"))
    visitor.upload("review", debiased / "run.fairgraph")
    expect(visitor.main).to_contain_text("What was found")
    for page in navigation.ICONS:
        visitor.go_to(page.title())
        expect(visitor.finding).not_to_contain_text("needs a")
        expect(visitor.main.get_by_test_id("stAlertContentError")).to_have_count(0)
    visitor.go_to("Data")
    visitor.main.get_by_text("Choose another graph").click()
    visitor.main.locator(".st-key-biased-structure").get_by_role("button").click()
    expect(visitor.finding).to_contain_text("Fair attributes, biased structure")
