"""Reads a Parquet file with pyarrow, and saves its rows as an Arrow stream of plain types."""

import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

table = pq.read_table(sys.argv[2], arrow_extensions_enabled=False)
table.validate(full=True)
with pa.ipc.new_stream(Path(sys.argv[1]) / "rows.arrow", table.schema) as stream:
    stream.write_table(table)
