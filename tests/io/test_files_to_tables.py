"""The same graph in every format and every way of saving it, and the same files damaged."""

import bz2
import gzip
import io
import json
import tarfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import io as scipy_io
from scipy import sparse

from fairgraph_core.datasets.loading import load, read_source
from fairgraph_core.errors import FairGraphError
from fairgraph_core.io.export import graphml_bytes, table_files, zip_bytes
from fairgraph_core.io.memory import from_networkx, from_pandas
from fairgraph_core.io.raw import Upload

ROLES = {"sensitive": "gender", "label": "approved"}


def written(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def text(nodes, edges, encoding="utf-8", **style):
    return [table.to_csv(index=False, **style).encode(encoding) for table in (nodes, edges)]


def edited(change):
    return lambda nodes, edges: [change(each) for each in text(nodes, edges)]


def with_cells(**changes):
    def files(nodes, edges, **style):
        cells = {name: nodes[name].map(how, na_action="ignore") for name, how in changes.items()}
        return text(nodes.assign(**cells), edges, **style)

    return files


def network(nodes, edges):
    graph = nx.MultiDiGraph()
    for row in nodes.to_dict("records"):
        graph.add_node(row.pop("id"), **{k: v for k, v in row.items() if pd.notna(v)})
    graph.add_edges_from(edges.to_numpy().tolist())
    return graph


def workbook(nodes, edges):
    def write(stream):
        with pd.ExcelWriter(stream) as book:
            pd.DataFrame({"About": ["Made up"]}).to_excel(book, sheet_name="Sheet1", index=False)
            edges.to_excel(book, sheet_name="Sheet2", index=False)
            nodes.to_excel(book, sheet_name="Sheet3", index=False, startrow=2, startcol=1)
            book.sheets["Sheet3"]["B1"] = "Customers"

    return [written(write)]


def tarball(nodes, edges):
    def write(stream):
        with tarfile.open(fileobj=stream, mode="w:gz") as archive:
            for name, content in zip("ab", text(nodes, edges), strict=True):
                member = tarfile.TarInfo(f"graph/{name}")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))

    return [written(write)]


def neo4j(nodes, edges):
    names = {"id": "id:ID(Person)", "age": "age:int", "gender": "gender:string"}
    return text(
        nodes.rename(columns=names).assign(**{":LABEL": "Person"}),
        edges.set_axis([":START_ID(Person)", ":END_ID(Person)"], axis=1).assign(**{":TYPE": "R"}),
    )


def neo4j_dump(nodes, edges):
    links = edges.set_axis(["_start", "_end"], axis=1).assign(_type="KNOWS")
    return [pd.concat([nodes, links]).to_csv(index=False).encode()]


def german_number(number):
    return f"{number:,.2f} €".translate(str.maketrans(".,", ",."))


def one_respelled(nodes, edges):
    gender = nodes["gender"].copy()
    rows = gender.index[gender == "male"]
    gender[rows[:2]] = ["MALE", "Male "]
    return text(nodes.assign(gender=gender), edges)


FORMATS = {
    "csv": text,
    "tsv": lambda n, e: text(n, e, sep="\t"),
    "spaces": lambda n, e: text(n, e, sep=" ", quoting=2),
    "headerless edges": lambda n, e: [text(n, e)[0], text(n, e, sep="\t", header=False)[1]],
    "xlsx": lambda n, e: [written(lambda s, t=t: t.to_excel(s, index=False)) for t in (n, e)],
    "workbook": workbook,
    "parquet": lambda n, e: [n.to_parquet(), e.to_parquet()],
    "gzip": edited(gzip.compress),
    "bzip2": edited(bz2.compress),
    "zip": lambda n, e: [
        zip_bytes(dict(zip(["g/a", "g/b", "__MACOSX/._a"], [*text(n, e), b"\0"], strict=True)))
    ],
    "tar": tarball,
    "neo4j": neo4j,
    "neo4j dump": neo4j_dump,
    "gephi": lambda n, e: text(
        n.assign(Label=n["id"], timeset=None),
        e.rename(columns=str.title).assign(Type="Directed", Id=range(len(e)), Weight=1.0),
    ),
    "graphml": lambda n, e: [written(lambda s: nx.write_graphml(network(n, e), s))],
    "gexf": lambda n, e: [written(lambda s: nx.write_gexf(network(n, e), s))],
    "gml": lambda n, e: [written(lambda s: nx.write_gml(network(n, e), s))],
    "node-link": lambda n, e: [json.dumps(nx.node_link_data(network(n, e))).encode()],
    "d3": lambda n, e: [json.dumps(nx.node_link_data(network(n, e), edges="links")).encode()],
    "adjacency json": lambda n, e: [json.dumps(nx.adjacency_data(network(n, e))).encode()],
    "json rows": lambda n, e: [
        n.to_json(orient="records").encode(),
        e.to_json(orient="records", lines=True).encode(),
    ],
}
VARIANTS = {
    "decimal commas": lambda n, e: text(n, e, "cp1252", sep=";", decimal=","),
    "thousands points": lambda n, e: with_cells(income=german_number)(n, e, sep=";"),
    "thousands commas": with_cells(income="{:,.2f}".format),
    "accounts": with_cells(income=lambda x: f"(${-x:,.2f})" if x < 0 else f"${x:,.2f}"),
    "bom": lambda n, e: text(n, e, "utf-8-sig"),
    "utf-16": lambda n, e: text(n, e, "utf-16", sep="\t"),
    "utf-16 unmarked": lambda n, e: text(n, e, "utf-16-le"),
    "crlf": lambda n, e: text(n, e, lineterminator="\r\n"),
    "cr": lambda n, e: text(n, e, lineterminator="\r"),
    "title": edited(lambda content: b"Loan book\n\n" + content),
    "comments": edited(lambda content: b"# Exported, at noon\n" + content + b"# the end\n"),
    "separator line": lambda n, e: [b"sep=|\n" + each for each in text(n, e, sep="|")],
    "empty rows": edited(lambda content: content.replace(b"\n", b"\n\n  \n,\n", 3)),
    "trailing separator": edited(lambda content: content.replace(b"\n", b",\n")),
    "spaces around": lambda n, e: [t.replace(b";", b" ; ") for t in text(n, e, sep=";")],
    "space before quotes": lambda n, e: [t.replace(b'","', b'", "') for t in text(n, e, quoting=1)],
    "na": lambda n, e: text(n.fillna({"income": np.inf, "town": "NA", "approved": "NA"}), e),
    "totals": lambda n, e: [text(n, e)[0] + b"Total,,,12.5,70,,,\nSource: us\n", text(n, e)[1]],
    "pandas index": lambda n, e: [n.to_csv().encode(), e.to_csv().encode()],
    "letter case": one_respelled,
    "day first": with_cells(joined=lambda day: f"{pd.Timestamp(day):%d/%m/%Y}"),
    "month first": with_cells(joined=lambda day: f"{pd.Timestamp(day):%m/%d/%Y}"),
    "month names": with_cells(joined=lambda day: f"{pd.Timestamp(day):%d %b %Y}"),
}


def uploads(contents):
    """Named so that neither the name nor the extension helps."""
    return [Upload(f"file{place}.dat", content) for place, content in enumerate(contents)]


def assert_holds(graph, tables):
    """Compares with the tables themselves. The audit depends on nothing else."""
    nodes = tables.nodes
    assert graph.ids.tolist() == nodes["id"].tolist()
    assert graph.group_names == ["divers", "female", "male"]
    assert graph.groups.astype("str").equals(nodes["gender"])
    assert (
        graph.label_codes.tolist() == nodes["approved"].map({"no": 0, "yes": 1}).fillna(-1).tolist()
    )
    expected = nodes[["income", "age", "town", "owner", "joined"]].astype(
        {"town": "category", "owner": "category", "joined": "datetime64[us]"}
    )
    pd.testing.assert_frame_equal(graph.attributes, expected, check_like=True, check_exact=True)
    pairs = {frozenset(pair) for pair in tables.edges.to_numpy() if pair[0] != pair[1]}
    assert {frozenset(pair) for pair in graph.ids.to_numpy()[graph.edges]} == pairs


@pytest.mark.parametrize(("first_seed", "form"), list(enumerate(FORMATS)))
def test_every_format_gives_the_same_graph(first_seed, form, random_tables):
    for seed in (first_seed, first_seed + 1):
        tables = random_tables(seed)
        files = uploads(FORMATS[form](tables.nodes, tables.edges))
        assert_holds(load(files[:: 1 if seed % 2 else -1], **ROLES), tables)


@pytest.mark.parametrize(("seed", "form"), list(enumerate(VARIANTS)))
def test_files_as_people_save_them_give_the_same_graph(seed, form, random_tables):
    tables = random_tables(4 * seed if "utf" in form or "commas" in form else seed)
    assert_holds(load(*uploads(VARIANTS[form](tables.nodes, tables.edges)), **ROLES), tables)


@pytest.mark.parametrize("seed", range(4))
def test_graphs_in_memory_give_the_same_graph(seed, random_tables):
    tables = random_tables(seed)
    assert_holds(from_pandas(tables.nodes, tables.edges, **ROLES), tables)
    assert_holds(from_networkx(network(tables.nodes, tables.edges), **ROLES), tables)


def matlab(nodes, edges, compress):
    people = np.random.default_rng(0).integers(0, 4, (len(nodes), 7))
    ties = sparse.random_array((len(nodes),) * 2, density=0.1, rng=0, format="csc")
    content = {"A": ties, "local_info": people}
    return [written(lambda s: scipy_io.savemat(s, content, do_compression=compress))]


DAMAGED = {
    name: FORMATS[name]
    for name in FORMATS
    if name not in ("tsv", "bzip2", "d3", "gephi", "xlsx", "headerless edges")
} | {
    "utf-16": VARIANTS["utf-16"],
    "semicolons": VARIANTS["thousands points"],
    "mat": lambda n, e: matlab(n, e, compress=False),
    "compressed mat": lambda n, e: matlab(n, e, compress=True),
    "our tables": lambda n, e: table_files(from_pandas(n, e, **ROLES)).values(),
    "our graphml": lambda n, e: [graphml_bytes(from_pandas(n, e, **ROLES))],
}


def damage(content, rng):
    place, other = sorted(rng.integers(len(content), size=2))
    scrap = rng.choice(list(b"\0\xff\xe9\"',;\t\n -.e09[]{}<>&#"), rng.integers(1, 4)).tolist()
    return [
        content[:place],
        content[:place] + content[other:],
        content[:other] + content[place:],
        content[:place] + bytes(scrap) + content[place:],
        content[:place] + bytes(scrap) + content[place + len(scrap) :],
        content[:place] + rng.bytes(1) + content[place + 1 :],
    ][rng.integers(6)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("seed", "form"), list(enumerate(DAMAGED)))
def test_damaged_files_give_a_graph_or_our_own_error(seed, form, random_tables):
    rng, tables = np.random.default_rng(seed), random_tables(seed, count=12)
    whole = list(DAMAGED[form](tables.nodes, tables.edges))
    names = ["nodes", "edges", "targets", "roles"]
    load([Upload(*file) for file in zip(names, whole, strict=False)], sensitive="gender")
    refused = 0
    for _ in range(10):
        files = whole.copy()
        victim = rng.integers(len(files))
        files[victim] = damage(files[victim], rng)
        try:
            graph = load(
                [Upload(*file) for file in zip(names, files, strict=False)], sensitive="gender"
            )
        except FairGraphError:
            refused += 1
        else:
            assert len(graph.group_names) >= 2
    assert refused


def test_source_names_files_without_folders_and_every_option(tmp_path, random_tables):
    tables = random_tables(0)
    for name, content in zip(["n.csv", "e.csv"], text(tables.nodes, tables.edges), strict=True):
        (tmp_path / name).write_bytes(content)
    graph = load(
        tmp_path / "n.csv", str(tmp_path / "e.csv"), sensitive=["gender", "age<40"], missing=-9
    )
    assert graph.source == (
        *("n.csv", "--edges", "e.csv", "--sensitive", "gender", "--sensitive", "age<40"),
        *("--missing", "-9"),
    )
    assert load(tmp_path, **ROLES).source[0] == tmp_path.name


def test_progress_rises_and_can_cancel():
    steps = []
    load("lending", progress=steps.append)
    fractions = [step.fraction for step in steps]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1

    def cancel(step):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        load("lending", progress=cancel)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("germna", {}, "Did you mean 'german'"),
        ("absent.csv", {}, "Could not read 'absent.csv'"),
        ("", {}, "no dataset or file"),
        ([], {}, "no files"),
        (pd.DataFrame(), {}, "from_pandas"),
        ("lending", {"edges": "e.csv"}, "its own edges"),
        ("lending", {"sensitve": "age"}, "Did you mean 'sensitive'"),
        ("lending", {"sensitive": "comunity"}, "Did you mean 'community'"),
        ("lending", {"unknown_ids": "skip"}, "'error', 'drop' and 'add'"),
        ("lending", {"similarity": 1.5}, "between 0 and 1"),
        ("lending", {"neighbours": 0}, "whole number from 1"),
        ("lending", {"neighbours": 3, "similarity": 0.5}, "not both"),
    ],
)
def test_bad_calls_name_the_cause(source, options, message):
    with pytest.raises(FairGraphError, match=message):
        load(source, **options)


def test_read_source_gives_the_tables_as_written():
    raw = read_source(
        [Upload("b", b"from,to\n01,2\n"), Upload("a", b"id,sex,n\n01,NA,1.50\n2,f,3")]
    )
    assert raw.nodes.to_numpy().tolist() == [["01", "NA", "1.50"], ["2", "f", "3"]]
    assert raw.source == ("a", "--edges", "b")


def test_a_row_of_units_is_skipped_but_a_node_without_values_is_not(from_text, notice):
    rows = "a,f,31,70\nb,m,45,82\nc,f,27,61\nd,m,60,90\n"
    graph = from_text(f"id,sex,age,weight\n,,years,kg\n{rows}")
    assert graph.attributes["age"].tolist() == [31, 45, 27, 60]
    assert "units" in notice(graph, "not-data").text
    assert from_text(f"id,sex,age,weight\nz,,NA,?\n{rows}").node_count == 5
