"""Parquet tables."""

import pandas as pd
import pyarrow as pa
from pyarrow import compute, parquet

from fairgraph_core._utils.words import quote_all
from fairgraph_core.io.cells import is_number, is_text, keeping_as_text, tidy_frame, with_index
from fairgraph_core.io.limits import check_bytes, check_table, check_text, reading
from fairgraph_core.io.notices import noted
from fairgraph_core.io.raw import Table

# Without these, one blank turns a column of long ids into rounded floats.
_EXACT_INTEGERS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


def read_parquet(name: str, content: bytes) -> Table:
    with reading(name):
        table = _checked_table(name, content)
        nested = [column.name for column in table.schema if pa.types.is_nested(column.type)]
        plain = table.drop_columns(nested).replace_schema_metadata()
        frame = plain.to_pandas(types_mapper=_EXACT_INTEGERS.get)
        # pandas notes an index that counts in the metadata alone.
        for each in (table.schema.pandas_metadata or {}).get("index_columns", ()):
            if isinstance(each, dict) and each["name"] not in nested:
                span = pd.RangeIndex(each["start"], each["stop"], each["step"], name=each["name"])
                frame = with_index(frame.set_axis(span)) if len(span) == len(frame) else frame
    frame = tidy_frame(frame)
    if any(is_number(column) for _, column in frame.items()):
        frame = keeping_as_text(frame, [each for each in frame if is_text(frame[each])])
    text = f"Left out {quote_all(nested)} of '{name}': a cell holds several values."
    return Table(name=name, frame=frame, notices=noted("left-out", len(nested), text, warning=True))


def _checked_table(name: str, content: bytes) -> pa.Table:
    file = parquet.ParquetFile(pa.BufferReader(content))
    about = file.metadata
    check_table(about.num_rows, about.num_columns, name)
    check_bytes(sum(about.row_group(k).total_byte_size for k in range(about.num_row_groups)), name)
    # A text that repeats is stored once, so its size shows only in a dictionary of the values.
    texts = [each.path for each in file.schema if each.physical_type == "BYTE_ARRAY"]
    coded = parquet.ParquetFile(pa.BufferReader(content), read_dictionary=texts)
    columns = coded.read(texts, use_threads=False).columns
    chunks = [
        chunk for each in columns if pa.types.is_dictionary(each.type) for chunk in each.chunks
    ]
    lengths = (compute.binary_length(each.dictionary).take(each.indices) for each in chunks)
    check_text(sum(compute.sum(each).as_py() or 0 for each in lengths), len(content), name)
    table = file.read(use_threads=False)
    table.validate(full=True)
    return table
