"""The jobs of time_pyiceberg.py that read rows. Each takes a table and returns its answer."""

import os

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from pyiceberg.table import Table


def export(open_writer):
    def job(table: Table) -> int:
        batches, rows = table.scan().to_arrow_batch_reader(), 0
        with open_writer(os.devnull, batches.schema) as writer:
            for batch in batches:
                writer.write_batch(batch)
                rows += batch.num_rows
        return rows

    return job


def diff(table: Table) -> int:
    """The rows that differ between two tags, reading only the days that were rewritten."""
    sides, days = [], f"day < {max((len(table.snapshots()) - 4) // 4, 1)}"
    for tag, sign in [("copied", -1), ("shuffled", 1)]:
        rows = table.scan(days, snapshot_id=table.snapshot_by_name(tag).snapshot_id).to_arrow()
        sides.append(rows.append_column("sign", pa.repeat(sign, len(rows))))
    net = pa.concat_tables(sides).group_by(table.schema().column_names).aggregate([("sign", "sum")])
    return pc.sum(pc.abs(net["sign_sum"])).as_py()


JOBS = {
    "arrow": lambda table: table.scan().to_arrow().num_rows,
    "csv": export(pyarrow.csv.CSVWriter),
    "parquet": export(lambda path, schema: pq.ParquetWriter(path, schema, compression="zstd")),
    "point": lambda table: table.scan("id = 1234567").to_arrow().num_rows,
    "filter": lambda table: table.scan("c4 = 42.5").to_arrow().num_rows,
    "count": lambda table: table.scan("c4 < 5000").count(),
    "diff": diff,
}
