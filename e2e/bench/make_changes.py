#!/usr/bin/env python3
"""Write the table "changes": the files of "rows", linked, and then a commit of each kind, each tagged.

usage: make_changes.py BENCH_DIR

  base     the rows
  updated  10 rows updated by a position delete file and an append
  copied   a quarter of the files rewritten as they were
  shuffled the same files rewritten in another order, with 100 rows of each changed
  repriced the same files rewritten with every row changed
"""

import json
import os
import random
import struct
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from make_tables import SPEC, TableWriter, data_file, make_schema
from pyiceberg.io.pyarrow import schema_to_pyarrow
from pyiceberg.manifest import (
    DataFile,
    DataFileContent,
    ManifestContent,
    ManifestEntry,
    ManifestEntryStatus,
    ManifestWriterV2,
)
from pyiceberg.schema import Schema
from pyiceberg.types import LongType, NestedField, StringType

POSITIONS = Schema(
    NestedField(2147483546, "file_path", StringType(), required=True),
    NestedField(2147483545, "pos", LongType(), required=True),
)


class DeleteManifestWriter(ManifestWriterV2):
    def content(self) -> ManifestContent:
        return ManifestContent.DELETES

    @property
    def _meta(self) -> dict[str, str]:
        return super()._meta | {"content": "deletes"}


bench = Path(sys.argv[1]).resolve()
table, tags = TableWriter(bench, "changes", make_schema(12), random.Random(1)), {}
draw = np.random.default_rng(1)


def new_path(day: int) -> Path:
    path = table.dir / f"data/day={day}/00000-0-{table.uuid()}.parquet"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def recorded(path: Path) -> str:
    return f"{table.location}/{path.relative_to(table.dir)}"


def entry(path: Path, day: int) -> DataFile:
    ids = pq.read_table(path, columns=["id"])["id"].to_numpy()
    return data_file(
        recorded(path), day, len(ids), path.stat().st_size, value_counts={1: len(ids)}, null_value_counts={1: 0},
        lower_bounds={1: struct.pack("<q", ids.min())}, upper_bounds={1: struct.pack("<q", ids.max())})


def write(rows: pa.Table, day: int) -> Path:
    path = new_path(day)
    pq.write_table(rows, path, compression="zstd", row_group_size=len(rows), max_rows_per_page=20_000)
    return path


def repriced(rows: pa.Table, count: int) -> pa.Table:
    prices = rows["c4"].to_numpy() + (np.arange(len(rows)) < count)
    return rows.set_column(rows.schema.get_field_index("c4"), rows.field("c4"), pa.array(prices))


def commit(tag: str, operation: str, files: list[DataFile]) -> None:
    table.append(files)
    table.snapshots[-1]["summary"] = {"operation": operation}
    tags[tag] = {"snapshot-id": table.snapshots[-1]["snapshot-id"], "type": "tag"}


def stage_deletes(target: Path, day: int, positions: range) -> None:
    """Adds a delete manifest to those that the next commit lists."""
    columns = {"file_path": [recorded(target)] * len(positions), "pos": positions}
    path = write(pa.table(columns, schema=schema_to_pyarrow(POSITIONS)), day)
    file = data_file(recorded(path), day, len(positions), path.stat().st_size)
    file[0] = DataFileContent.POSITION_DELETES
    name, upcoming = table.dir / f"metadata/{table.uuid()}-m1.avro", random.Random()
    upcoming.setstate(table.rng.getstate())
    snapshot_id = upcoming.getrandbits(63)  # the id that the next commit will draw
    output = table.io.new_output(str(name))
    with DeleteManifestWriter(SPEC, table.schemas[-1], output, snapshot_id, "deflate") as writer:
        writer.add(ManifestEntry.from_args(status=ManifestEntryStatus.ADDED, snapshot_id=snapshot_id, data_file=file))
    table.manifests.insert(0, writer.to_manifest_file())
    table.manifests[0][0] = recorded(name)


paths = []
for day in range(len(list((bench / "rows/data").iterdir()))):
    paths.append(new_path(day))
    paths[day].unlink(missing_ok=True)
    os.link(next((bench / f"rows/data/day={day}").iterdir()), paths[day])
    commit("base", "append", [entry(paths[day], day)])
rewritten, last = max(len(paths) // 4, 1), len(paths) - 1

update = entry(write(repriced(pq.ParquetFile(paths[last]).read().slice(250_000, 10), 10), last), last)
stage_deletes(paths[last], last, range(250_000, 250_010))
commit("updated", "overwrite", [update])

for tag, operation, change in [
    ("copied", "replace", lambda rows: rows),
    ("shuffled", "overwrite", lambda rows: repriced(rows.take(draw.permutation(len(rows))), 100)),
    ("repriced", "overwrite", lambda rows: repriced(rows, len(rows))),
]:
    paths[:rewritten] = [write(change(pq.ParquetFile(paths[day]).read()), day) for day in range(rewritten)]
    table.manifests = [m for m in table.manifests if struct.unpack("<i", m.partitions[0].lower_bound)[0] >= rewritten]
    commit(tag, operation, [entry(paths[day], day) for day in range(rewritten)])

table.finish()
metadata = json.loads((table.dir / "metadata/v1.metadata.json").read_text())
metadata["refs"] |= tags
(table.dir / "metadata/v1.metadata.json").write_text(json.dumps(metadata))
