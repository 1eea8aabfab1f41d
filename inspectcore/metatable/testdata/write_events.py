"""Write the table of the examples, with the benchmarks' writer: three days, each one commit of three files."""

import random
import struct
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[2] / "e2e" / "bench"))
from make_tables import TableWriter, data_file, make_schema  # noqa: E402

table, next_id = TableWriter(HERE, "events", make_schema(2), random.Random(1)), 0
for day in (1, 2, 3):
    files = []
    for part, rows in enumerate((1000 * day, 500 * day, 10 * day)):
        files.append(data_file(
            f"{table.location}/data/day={day}/{part}.parquet", day, rows, rows * 90, value_counts={1: rows},
            lower_bounds={1: struct.pack("<q", next_id)}, upper_bounds={1: struct.pack("<q", next_id + rows - 1)}))
        next_id += rows
    table.append(files)
table.finish()
