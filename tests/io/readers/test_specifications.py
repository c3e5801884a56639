"""The formats that we claim, against their own specifications."""

import gzip
import io
import json
import tracemalloc

import numpy as np
import openpyxl
import pytest
import torch
from scipy import sparse
from torch_geometric.data import Data, HeteroData

import fairgraph_core as fg
from fairgraph_core.io import Upload, limits
from fairgraph_core.io.export import zip_bytes
from fairgraph_core.io.readers import archives

NODES = "id,sex,age / a,f,31 / b,m,45 / c,f,27"


def file(name, text):
    return Upload(name, text.replace(" / ", "\n").encode() if isinstance(text, str) else text)


def load(files, **options):
    return fg.load([file(*each) for each in files.items()], **{"sensitive": "sex"} | options)


def arcs(graph):
    ends, starts, weights = sparse.find(graph.weights)
    return {
        f"{graph.ids[a]}{graph.ids[b]}": w for a, b, w in zip(starts, ends, weights, strict=True)
    }


def said(graph):
    return " ".join(map(str, graph.notices))


def gexf(
    edges, kind="short", values=lambda age: f'<attvalue for="1" value="{age}"/>', way="directed"
):
    nodes = "".join(
        f'<node id="{node}"><attvalues><attvalue for="0" value="{sex}"/>'
        f"{values(age)}</attvalues></node>"
        for node, sex, age in zip("abcdef", "fmfmfm", [1, 2, 1, 2, 1, 2], strict=True)
    )
    return {
        "g.gexf": f'<gexf><graph defaultedgetype="{way}"><attributes class="node">'
        f'<attribute id="0" title="sex" type="string"/>'
        f'<attribute id="1" title="age" type="{kind}"/>'
        '<attribute id="2" title="n" type="integer"><default>1</default></attribute>'
        f"</attributes><nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>"
    }


def test_gexf_edges_weigh_1_unless_they_say_otherwise_and_may_run_both_ways():
    edges = '<edge source="a" target="b"/><edge source="b" target="c" weight="2.5" type="mutual"/>'
    edges += '<edge source="d" target="e" type="undirected"/>'
    graph = load(gexf(edges), directed=True, edge_weight="weight")
    assert arcs(graph) == {"ab": 1, "bc": 2.5, "cb": 2.5, "de": 1, "ed": 1}
    bare = gexf('<edge source="a" target="b"/>', way="mutual")
    assert arcs(load(bare, directed=True, edge_weight="weight")) == {"ab": 1, "ba": 1}


@pytest.mark.parametrize("kind", ["short", "byte"])
def test_gexfs_small_integers_are_numbers(kind):
    assert load(gexf("", kind)).attributes["age"].dtype == np.int64


def test_of_gexfs_values_over_time_the_latest_counts_with_a_warning():
    over_time = '<attvalue for="1" value="{}" start="10"/><attvalue for="1" value="0" start="9"/>'
    graph = load(gexf("", values=over_time.format))
    assert graph.attributes["age"].tolist() == [1, 2, 1, 2, 1, 2]
    assert any("'age' change over time" in each.text for each in graph.notices if each.warning)


def test_graphml_floats_in_hexadecimal_and_an_edge_without_direction():
    nodes = "".join(
        f'<node id="{node}"><data key="s">{sex}</data><data key="x">{x.hex()}</data></node>'
        for node, sex, x in zip("abc", "fmf", [0.1, -2.5, 1e9], strict=True)
    )
    text = (
        '<graphml><key id="s" for="node" attr.name="sex"/><key id="x" for="node" attr.name="x" '
        f'attr.type="float"/><graph edgedefault="directed">{nodes}<edge source="a" target="b"/>'
        '<edge source="b" target="c" directed="false"/></graph></graphml>'
    )
    graph = load({"g.xml": text}, directed=True)
    assert graph.attributes["x"].tolist() == [0.1, -2.5, 1e9]
    assert set(arcs(graph)) == {"ab", "bc", "cb"}


VERTICES = '*Vertices 4{} / 1 "a" / 2 "b" / 3 "c" / 4 "d" / '
BESIDE = {"g.clu": "*Vertices 4 / 1 / 2 / 1 / 2", "g.vec": "*Vertices 4 / 0.5 / 2 / 999999998 / 7"}


@pytest.mark.parametrize(
    ("modes", "lines", "expected"),
    [
        ("", "*Arcs / 1 2 / 2 3 4 / *Edges / 3 4 2", {"ab": 1, "bc": 4, "cd": 2, "dc": 2}),
        ("", "*Arcs / 1: 1 2 5 / 2: 3 4", {"ab": 5, "cd": 1}),
        ("", "*Arcslist / 2: 1 2 3 / *Edgeslist / 4 1", {"ab": 1, "ac": 1, "da": 1, "ad": 1}),
        (" 1", "*Matrix / 0 3 1", {"ac": 3, "ad": 1}),
        (" 2", "*Matrix / 1 0 / 2 1", {"ac": 1, "bc": 2, "bd": 1}),
    ],
)
def test_pajek_with_a_partition_and_a_vector_of_its_name(modes, lines, expected):
    files = {"g.net": VERTICES.format(modes) + lines} | BESIDE
    graph = load(files, sensitive="g.clu", directed=True, edge_weight="weight")
    assert arcs(graph) == expected and graph.group_codes.tolist() == [0, 1, 0, 1]
    np.testing.assert_array_equal(graph.attributes["g.vec"], [0.5, 2, np.nan, 7])


UUIDS = ["0f8fad5b-d9cb-469f-a165-70867728950e", "7c9e6679742540de944be07fc1f90ae7-0"]


@pytest.mark.parametrize(
    "parts", [["part-00000-ab", "part-00001-ab"], UUIDS, ["000000_0", "000001_0"]]
)
@pytest.mark.parametrize("as_zip", [False, True])
def test_hives_partitions(tmp_path, parts, as_zip):
    files = {
        f"people/sex=non%2Dbinary/{parts[0]}": "id,age\na,31\nb,45",
        f"people/sex=f%3F x/{parts[1]}": "id,age\nc,27",
        f"people/sex=__HIVE_DEFAULT_PARTITION__/{parts[0]}": "id,age\nd,60",
        f"edges/year=2023/{parts[0]}": "a,b\nb,c",
        f"edges/year=2024/{parts[1]}": "b,a\nc,d",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    zipped = Upload("all.zip", zip_bytes({name: text.encode() for name, text in files.items()}))
    graph = fg.load(zipped if as_zip else tmp_path, sensitive="sex", directed=True)
    assert graph.groups.set_axis(graph.ids).dropna().to_dict() == {
        "a": "non-binary",
        "b": "non-binary",
        "c": "f? x",
    }
    assert set(arcs(graph)) == {"ab", "bc", "ba", "cd"}
    assert graph.ties.columns.iloc[:, 0].tolist() == ["2023", "2023", "2024", "2024"]


@pytest.mark.parametrize("names", [("source", "target"), ("from", "to"), ("start", "end")])
def test_apocs_properties_may_be_named_like_the_ends(names):
    own = dict(zip(names, "cb", strict=True))
    rows = [
        {"type": "node", "id": node, "properties": {"sex": sex, "age": age} | own}
        for node, sex, age in zip("abc", "fmf", [31, 45, 27], strict=True)
    ]
    rows.append(
        {
            "type": "relationship",
            "id": "0",
            "start": {"id": "a"},
            "end": {"id": "b"},
            "properties": own,
        }
    )
    dump = f"_id,sex,age,_start,_end,_type,{','.join(names)} / a,f,31,,,,, / b,m,45,,,,,"
    dump += " / c,f,27,,,,, / ,,,a,b,R,c,b"
    for text in ("\n".join(map(json.dumps, rows)), dump):
        assert set(arcs(load({"all": text}, directed=True))) == {"ab"}


def test_pygs_transposed_adjacency_in_hetero_data_keeps_its_weights():
    data = HeteroData()
    data["user"].x, data["user"].sens = torch.rand(3, 1), torch.tensor([0, 1, 1])
    data["shop"].x = torch.rand(2, 1)
    data["user", "pays", "shop"].adj_t = torch.tensor([[0, 0, 2.0], [3, 0, 0]]).to_sparse()
    graph = fg.from_pyg(data, directed=True, edge_weight="edge_weight")
    assert arcs(graph) == {"user:2shop:0": 2, "user:0shop:1": 3}


def test_pygs_one_way_edges_and_several_splits_are_told():
    masks = torch.tensor([[1, 0], [1, 0], [0, 1], [0, 1]], dtype=torch.bool)
    data = Data(x=torch.rand(4, 1), edge_index=torch.tensor([[0], [1]]), sens=torch.arange(4) % 2)
    assert "--directed" in said(fg.from_pyg(data))
    data.update(
        {"edge_index": torch.tensor([[0, 1], [1, 0]]), "train_mask": masks, "test_mask": ~masks}
    )
    assert "2 splits" in said(graph := fg.from_pyg(data)) and "--directed" not in said(graph)


def test_a_merged_cell_holds_for_all_its_rows():
    book = openpyxl.Workbook()
    for row in [
        ["Staff"],
        ["id", "age", "sex"],
        ["a", 31, "f"],
        ["b", 45],
        ["c", 27, "m"],
        ["d", 60],
        ["e", 5],
    ]:
        book.active.append(row)
    for cells in ("A1:C1", "C3:C4", "C5:C6"):
        book.active.merge_cells(cells)
    book.save(content := io.BytesIO())
    graph = load({"staff.xlsx": content.getvalue(), "edges.csv": "from,to / a,b"})
    assert graph.group_codes.tolist() == [0, 0, 1, 1, -1]


def test_an_array_that_declares_billions_of_columns_is_refused():
    sparse.save_npz(content := io.BytesIO(), sparse.csr_array(([1], ([0], [0])), (3, 3 * 10**9)))
    with pytest.raises(fg.FairGraphError, match="3,000,000,000 columns"):
        load({"n.csv": NODES, "e.csv": "from,to / a,b", "x.npz": content.getvalue()})


@pytest.mark.parametrize("members", [1, 30])
def test_a_large_gzip_is_measured_before_it_is_kept(monkeypatch, members):
    monkeypatch.setattr(archives, "_READ_AT_ONCE", 100_000)
    content = gzip.compress(b"a,b\n" * (7_500_000 // members), 1) * members
    assert len(next(archives.unpack(Upload("e.gz", content), among=False)).content) == 30_000_000
    monkeypatch.setattr(limits, "MOST_BYTES", 20_000_000)
    tracemalloc.start()
    with pytest.raises(fg.FairGraphError, match="limit of 20 MB"):
        load({"e.gz": content})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000
