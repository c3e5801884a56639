import gzip
import io
import json
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import io as scipy_io
from scipy import sparse

from fairgraph_core.datasets.loading import load, read_source
from fairgraph_core.errors import FairGraphError
from fairgraph_core.io import limits
from fairgraph_core.io.export import zip_bytes
from fairgraph_core.io.raw import Upload

AB_BC = {("a", "b"), ("b", "c")}


def from_file(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return load(Upload("graph", content), **{"sensitive": "sex"} | options)


@pytest.mark.parametrize(
    "edges",
    [
        "a b\nb c",
        "  a \t b  \r\n b\tc\r\n",
        "# Nodes: 4 Edges: 2\n# FromNodeId\tToNodeId\na\tb\nb\tc\n",
        "% sym unweighted\na b 1 1700000000\nb c\n",
        "a b\n# between\nb c 0.5 # after\n",
        "a b {'weight': 1, 'kind': 'x y'}\nb c {}\n",
        "Who knows whom here\none other\na b\nb c\n",
        "a,knows,b\nb,knows,c\n",
        "weight;to;from\n0,5;a;b\n1,5;b;c\n",
        ",0,1\n0,a,b\n1,b,c\n",
        "source,target\na,b\nsource,target\nb,c\n",
        ",d\na,b\nb,c\n",
        '[["a", "b"], ["b", "c"]]',
    ],
)
def test_edge_lists(from_text, ties, edges):
    assert ties(from_text(edges=edges)) == AB_BC


@pytest.mark.parametrize(
    "nodes",
    [
        "id   sex  age\na    f    31\nb    m    45\nc    f    27\n",
        '"sex" "age"\n"a" "f" 31\n"b" "m" 45\n"c" "f" 27\n',
        "# id sex age\na f 31\nb m 45\nc f 27\n",
        ",sex,age\na,f,31\nb,m,45\nc,f,27\n",
        "Exported,today\n,Person,\nid,sex,age\na,f,31\nb,m,45\nc,f,27\n",
        "id,sex,age\na,f,31,\nb,m,45,\nc,f,27,\n",
        "id,sex,age\na,f,31\nid,sex,age\nb,m,45\nc,f,27\n,,103\n",
        'id,sex,age,name\na,f,31,"Ann\n# B"\nb,m,45,5\'10" Bob\nc,f,27\n',
    ],
)
def test_node_tables(from_text, ties, nodes):
    graph = from_text(nodes)
    assert graph.attributes.to_dict("list") == {"age": [31, 45, 27]}
    assert ties(graph) == AB_BC


def test_a_table_without_a_header_keeps_its_first_row(from_text, notice):
    graph = from_text("a,f,31\nb,m,45\nc,f,27\nd,f,30\n", sensitive="column 2")
    assert graph.ids.tolist() == list("abcd")
    assert notice(graph, "no-header")


def test_an_edge_header_may_be_a_value_of_an_attribute(from_text, ties):
    nodes = "id,sex,role\na,f,user\nb,m,user\nc,f,admin\nd,f,admin\n"
    assert ties(from_text(nodes, "user,friend\na,b\nb,c\n")) == AB_BC


def test_numbers_may_name_columns(from_text):
    graph = from_text("id,sex,0,1,2\na,f,0,1,2\nb,m,1,0,1\nc,f,1,1,0\n")
    assert list(graph.attributes) == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1252", ["Besançon", "Málaga", "Würzburg €"]),
        ("cp1252", ["José", "£5", "Zoë"]),
        ("utf-16-be", ["Москва", "Köln", "Rio"]),
        ("utf-32", ["京都", "東京", "🌍"]),
    ],
)
def test_encodings_are_recognised(from_text, encoding, towns):
    rows = (f"{node},{'fm'[k % 2]},{towns[k % 3]}" for k, node in enumerate("abcdefghijkl"))
    graph = from_text("\n".join(["id,sex,town", *rows]).encode(encoding))
    assert graph.attributes["town"][:3].tolist() == towns


def test_another_code_page_gets_a_warning_until_it_is_named(from_text, notice):
    nodes = "id,sex,town\na,f,Москва\nb,m,Москва\nc,f,Тверь\n".encode("cp1251")
    assert notice(from_text(nodes), "encoding").warning
    named = from_text(nodes, encoding="cp1251")
    assert named.attributes["town"].tolist() == ["Москва", "Москва", "Тверь"]
    assert "encoding" not in {each.kind for each in named.notices}


@pytest.mark.parametrize("control", ["\x1b[32m", "\x0c", "\x1a", "\x7f"])
def test_ascii_with_a_control_character_gets_no_warning_of_its_encoding(from_text, control):
    # At this length, chardet takes each of these files for Windows-1252.
    rows = "".join(f"n{node},m,Rio\n" for node in range(10))
    graph = from_text(f"id,sex,town\na,f,Old{control}Town\nb,m,Rio\nc,f,Rio\n{rows}")
    assert "encoding" not in {each.kind for each in graph.notices}


def test_an_encoding_can_be_named(from_text):
    nodes = "id,sex,age\na,žena,1\nb,muž,2\nc,muž,3\n".encode("iso8859-2")
    assert from_text(nodes, encoding="iso8859-2").group_names == ["muž", "žena"]
    with pytest.raises(FairGraphError, match="no encoding 'klingon'"):
        from_text(nodes, encoding="klingon")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("id,sex,age\n", "no rows"),
        ("id\na\nb\n", "two or more columns"),
        ("id,sex,age\na,f,31,5\nb,m,45,5\n", "more fields than its header, first line 2"),
        ('id,sex,age\na,f,31\nb,"m,45\nc,f,27\n', "Line 3 .* never closed"),
        ('id,sex,age\na,f,31\nb,m,"45\nc,f,27\n', "Line 3 .* never closed"),
        ("source,target\na,b\n", "list of edges"),
        ("<!DOCTYPE html><html><body></body></html>", "neither GraphML nor GEXF"),
        ("<graphml><graph/></graphml>", "no nodes"),
        ('{"rows": []}', "not node-link"),
        ("graph [ node [ id 1 ]", "cut short"),
        (pickle.dumps({"id": 1}), "pickle"),
        (zip_bytes({"archive/data.pkl": b""}), "PyTorch"),
        (zip_bytes({}), "holds no files"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"a,b")))), "within archives"),
        (b"\xd0\xcf\x11\xe0", "old or password-protected Excel"),
        (bytes(range(1, 256)) * 4, "format that is not read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_files_that_cannot_be_used_name_the_cause(content, message):
    with pytest.raises(FairGraphError, match=message):
        from_file(content)


def test_an_adjacency_matrix_is_not_misread_as_edges(from_text):
    nodes = "id,sex,age\n" + "".join(f"{n},{'fm'[n % 2]},{n * n}\n" for n in range(10))
    with pytest.raises(FairGraphError, match="adjacency matrix"):
        from_text(nodes, pd.DataFrame(np.eye(10, k=1, dtype=int)).to_csv(index=False))


@pytest.mark.parametrize("entity", ['"text"', 'SYSTEM "{file}"'])
def test_xml_entities_are_refused(tmp_path, entity):
    (tmp_path / "private").write_text("private")
    doctype = f"<!DOCTYPE graphml [<!ENTITY e {entity.format(file=tmp_path / 'private')}>]>"
    with pytest.raises(FairGraphError, match="entities"):
        from_file(f'{doctype}<graphml><graph><node id="a">&e;</node></graph></graphml>')


def test_xml_entities_in_a_workbook_are_refused():
    stream = io.BytesIO()
    pd.DataFrame({"id": ["a"], "sex": ["MARK"]}).to_excel(stream, index=False)
    with zipfile.ZipFile(stream) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    for name, part in parts.items():
        if b"MARK" in part:
            parts[name] = b'<!DOCTYPE x [<!ENTITY e "f">]>' + part.replace(b"MARK", b"&e;")
    with pytest.raises(FairGraphError, match="damaged"):
        read_source(Upload("book", zip_bytes(parts)))


@pytest.mark.parametrize(
    "content",
    [
        """<?xml version="1.0" encoding="ISO-8859-1"?>
        <graphml><key id="s" for="node" attr.name="sex"><default>f</default></key>
        <key id="n" for="all" attr.name="age"/><key id="g" for="node" yfiles.type="nodegraphics"/>
        <graph edgedefault="directed"><edge source="a" target="b"/><edge source="b" target="c"/>
        <node id="a"><data key="n">31</data><data key="g"><shape/></data></node>
        <node id="b"><data key="s">m</data><data key="n">45</data></node>
        <node id="c"><data key="n">27</data></node></graph></graphml>""",
        """Creator "igraph" # a comment
        graph [ node [ id 0 label "a" sex "f" age 31 graphics [ x 1.5 ] ]
        node [ id 5 label "b" sex "m" age 45 ] node [ id 2 label "c" sex "f" age 27 ]
        edge [ source 0 target 5 ] edge [ source 0 target 5 ] edge [ source 5 target 2 ] ]""",
        json.dumps(
            {
                "elements": {
                    "nodes": [
                        {"data": {"id": node, "sex": sex, "age": age}, "position": {"x": age}}
                        for node, sex, age in zip("abc", "fmf", [31, 45, 27], strict=True)
                    ],
                    "edges": [{"data": {"source": "b", "target": end}} for end in "ac"],
                }
            }
        ),
    ],
    ids=["yEd", "igraph", "Cytoscape"],
)
def test_graph_files_from_other_programs(content, ties):
    graph = from_file(content)
    assert graph.attributes.to_dict("list") == {"age": [31, 45, 27]}
    assert graph.groups.tolist() == list("fmf")
    assert ties(graph) == AB_BC


@pytest.mark.parametrize(("key", "ids"), [("note", "012"), ("name", "abc"), ("id", "abc")])
def test_json_links_may_refer_to_places(key, ids):
    nodes = [{key: node, "sex": sex, "age": ord(node)} for node, sex in ("af", "bm", "cf")]
    graph = from_file(json.dumps({"nodes": nodes, "links": [{"source": 1, "target": 2}]}))
    assert graph.degrees.tolist() == [0, 1, 1]
    assert graph.ids.tolist() == list(ids)


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("form", [sparse.csc_array, np.asarray])
def test_a_users_mat_file_keeps_every_node(compress, form):
    rng = np.random.default_rng(0)
    people, upper = rng.integers(0, 3, (30, 7)), np.triu(rng.random((30, 30)) < 0.05, 1)
    matrix, stream = (upper | upper.T).astype(float), io.BytesIO()
    scipy_io.savemat(stream, {"local_info": people, "A": form(matrix)}, do_compression=compress)
    graph = from_file(stream.getvalue(), sensitive="gender")
    np.testing.assert_array_equal(graph.adjacency.toarray(), matrix)
    np.testing.assert_array_equal(graph.group_codes, people[:, 1] - 1)
    np.testing.assert_array_equal(graph.attributes["dorm"].cat.codes, people[:, 4] - 1)
    np.testing.assert_array_equal(graph.attributes["year"].fillna(0), people[:, 5])


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zip_bytes({"a": data})])
def test_size_is_limited_once_unpacked_too(monkeypatch, pack):
    monkeypatch.setattr(limits, "MOST_BYTES", 1_000_000)
    with pytest.raises(FairGraphError, match="limit of 1 MB"):
        from_file(pack(b"a,b\n" * 300_000))


@pytest.mark.parametrize(
    ("limit", "most", "things"),
    [
        ("MOST_NODES", 3, "4 nodes"),
        ("MOST_EDGES", 3, "4 rows"),
        ("MOST_COLUMNS", 2, "3 columns"),
        ("MOST_CELLS", 11, "12 cells"),
        ("MOST_CHANNELS", 0, "1 channels"),
        ("MOST_GROUPS", 1, "2 groups"),
    ],
)
def test_each_limit_is_stated(monkeypatch, from_text, limit, most, things):
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(FairGraphError, match=f"{things}.*the limit is {most}"):
        from_text()
