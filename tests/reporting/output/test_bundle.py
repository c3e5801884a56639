import csv
import errno
import io
import os
import zipfile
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


@pytest.mark.parametrize("moves_allowed", [0, 5, 11, 15])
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
