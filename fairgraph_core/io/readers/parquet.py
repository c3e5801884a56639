"""Parquet tables."""

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from fairgraph_core._utils.words import quote_all
from fairgraph_core.io.cells import tidy_frame
from fairgraph_core.io.limits import check_bytes, check_table
from fairgraph_core.io.notices import noted
from fairgraph_core.io.raw import Table

# Without these, one blank turns a column of long ids into rounded floats.
_EXACT_INTEGERS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


def read_parquet(name: str, content: bytes) -> Table:
    file = parquet.ParquetFile(pa.BufferReader(content))
    about = file.metadata
    check_table(about.num_rows, about.num_columns, name)
    check_bytes(sum(about.row_group(k).total_byte_size for k in range(about.num_row_groups)), name)
    table = file.read(use_threads=False).replace_schema_metadata()
    table.validate(full=True)
    nested = [column.name for column in table.schema if pa.types.is_nested(column.type)]
    frame = table.drop_columns(nested).to_pandas(types_mapper=_EXACT_INTEGERS.get)
    text = f"Left out {quote_all(nested)} of '{name}': a cell holds several values."
    return Table(
        name=name, frame=tidy_frame(frame), notices=tuple(noted("left-out", len(nested), text))
    )
