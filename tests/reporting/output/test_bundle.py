import csv
import errno
import io
import os
import shutil
import subprocess
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.errors import FairGraphError
from fairgraph_core.reporting.output.bundle import bundle_zip, write_bundle
from fairgraph_core.reporting.output.formats import FORMATS


def contents(folder):
    return {each.name: each.is_file() and each.read_bytes() for each in folder.iterdir()}


@pytest.mark.parametrize("format", FORMATS)
def test_folder_and_zip_hold_the_same_files_and_the_readme_names_each(run, format, tmp_path):
    names = write_bundle(run, tmp_path, format)
    with zipfile.ZipFile(io.BytesIO(bundle_zip(run, format))) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == contents(tmp_path)
    assert set(names) <= set((tmp_path / "README.txt").read_text("utf-8").splitlines())


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_our_reader_gets_the_debiased_graph_back(repaired_run, format, tmp_path):
    write_bundle(repaired_run, tmp_path, format)
    assert fg.load(tmp_path).fingerprint == repaired_run.result.graph.fingerprint


def test_no_cell_is_a_formula_and_negative_numbers_stay_numbers(run, tmp_path):
    write_bundle(run, tmp_path)
    for path in tmp_path.glob("*.csv"):
        for row in csv.reader(path.read_text("utf-8").splitlines()):
            for cell in row:
                if cell.startswith(("=", "+", "@", "-")):
                    assert cell[0] == "-" and float(cell) <= 0
    assert pd.read_csv(tmp_path / "nodes.csv")["'=1+1"].equals(run.graph.attributes["=1+1"])


def test_the_edge_changes_turn_the_original_into_the_output(run, tmp_path):
    def pairs(table):
        return set(map(frozenset, table[["source", "target"]].to_numpy()))

    write_bundle(run, tmp_path, "parquet")
    changes, edges = (pd.read_parquet(tmp_path / f"{n}.parquet") for n in ("edge_changes", "edges"))
    added, removed = (pairs(changes[changes["change"] == each]) for each in ("added", "removed"))
    original = set(map(frozenset, run.graph.ids.to_numpy()[run.graph.edges]))
    assert added | removed
    assert (original - removed) | added == pairs(edges)
    assert pairs(edges[edges["added"] == 1]) == added


def test_an_earlier_output_is_replaced_whole_and_other_files_stay(run, tmp_path):
    write_bundle(run, tmp_path, "csv")
    (tmp_path / "notes.txt").write_text("mine")
    names = write_bundle(run, tmp_path, "parquet")
    assert set(contents(tmp_path)) == {*names, "notes.txt"}


@pytest.mark.parametrize("name", ["nodes.csv", "README.txt"])
def test_somebody_elses_file_is_never_overwritten(run, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(FairGraphError, match="did not write"):
        write_bundle(run, tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


def test_neither_the_input_nor_a_review_is_overwritten(run, tmp_path):
    write_bundle(run, tmp_path)
    for given in (tmp_path / "nodes.csv", tmp_path):
        with pytest.raises(FairGraphError, match="would change the input"):
            write_bundle(run, tmp_path, "parquet", inputs=[given])
    run.sign("Kim").save(tmp_path / "run.fairgraph")
    with pytest.raises(FairGraphError, match="sign-off"):
        write_bundle(run, tmp_path)


def test_a_full_disk_leaves_nothing_behind(run, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(FairGraphError, match="No space left"):
        write_bundle(run, tmp_path / "new" / "out")
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("moves_allowed", [0, 1, 6, 12, 16])
def test_an_interruption_puts_the_earlier_files_back(
    run, repaired_run, tmp_path, monkeypatch, moves_allowed
):
    write_bundle(run, tmp_path)
    earlier, move, moves = contents(tmp_path), Path.replace, iter(range(100))

    def interrupted(source, target):
        move(source, target)
        if next(moves) == moves_allowed:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_bundle(repaired_run, tmp_path)
    assert contents(tmp_path) == earlier


def test_a_decision_without_a_note_is_not_overwritten(run, tmp_path):
    write_bundle(run.decide("age", "accept"), tmp_path)
    with pytest.raises(FairGraphError, match="decisions"):
        write_bundle(run, tmp_path)


@pytest.mark.parametrize("name", ["nodes.csv", "README.txt", "run.fairgraph"])
@pytest.mark.parametrize("first_release", [False, True])
def test_a_file_that_the_user_rewrote_is_not_overwritten(run, tmp_path, name, first_release):
    write_bundle(run, tmp_path)
    readme = tmp_path / "README.txt"
    if first_release:
        readme.write_text(readme.read_text("utf-8").split("SHA-256")[0], "utf-8")
        shutil.copytree(tmp_path, tmp_path / "untouched")
        write_bundle(run, tmp_path / "untouched")
        name = name.replace("README.txt", "edges.csv")
    with (tmp_path / name).open("ab") as stream:
        stream.write(b"mine\n")
    os.utime(tmp_path / name, ns=(0, readme.stat().st_mtime_ns + 10**9))
    before = contents(tmp_path)
    with pytest.raises(FairGraphError, match=f"'{name}', changed since"):
        write_bundle(run, tmp_path)
    assert contents(tmp_path) == before


def test_files_get_the_folders_rights_and_keep_those_that_they_were_given(run, tmp_path):
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain" / "file").touch()
    out = tmp_path / "out"
    write_bundle(run, out)
    assert out.stat().st_mode == (tmp_path / "plain").stat().st_mode
    assert (out / "nodes.csv").stat().st_mode == (tmp_path / "plain" / "file").stat().st_mode
    (out / "run.fairgraph").chmod(0o600)
    write_bundle(run, out)
    assert run.save(out / "run.fairgraph").stat().st_mode & 0o777 == 0o600


def test_no_name_steers_the_readme_and_its_command_still_works(graph, tmp_path):
    name = "it's\x1b[2J\u202e\nnodes.csv"
    graph = replace(graph, attributes=graph.attributes.rename(columns={"age": name}))
    run = fg.Run(graph, fg.debias(graph, "transport", mask=[name]))
    write_bundle(run, tmp_path)
    text = (tmp_path / "README.txt").read_text("utf-8")
    assert text.replace("\n", "").isprintable()
    assert not {"\x1b", "\u202e"} & set(run.report())
    (command,) = (line for line in text.splitlines() if "fairgraph debias" in line)
    echoed = subprocess.check_output(["bash", "-c", f"printf '%s|' {command}"], encoding="utf-8")
    assert f"|--mask|{name}|" in echoed
