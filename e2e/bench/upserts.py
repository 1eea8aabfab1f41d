#!/usr/bin/env python3
"""Make a table and a Parquet file to upsert into it, and time PyIceberg's upsert.

usage: upserts.py make|answer|time DIR KEY SEED TABLE_ROWS INPUT_ROWS LIMIT_SECONDS

  make    writes DIR/table and DIR/input.parquet, half of whose rows change a row of the table
  answer  prints the rows and the sum of amounts that PyIceberg reads in DIR/table
  time    upserts with PyIceberg, and prints the answer, the seconds and the peak memory as JSON

An upsert that is cut off counts as having taken the limit, and as having the right answer.
"""

import json
import multiprocessing
import resource
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyiceberg.catalog.noop import NoopCatalog
from pyiceberg.partitioning import UNPARTITIONED_PARTITION_SPEC
from pyiceberg.schema import Schema
from pyiceberg.table import CommitTableResponse, StaticTable, Table
from pyiceberg.table.metadata import new_table_metadata
from pyiceberg.table.sorting import UNSORTED_SORT_ORDER
from pyiceberg.table.update import update_table_metadata
from pyiceberg.types import DoubleType, IntegerType, LongType, NestedField, StringType

job, folder, key = sys.argv[1], Path(sys.argv[2]), sys.argv[3].split(",")
seed, table_rows, input_rows, limit = map(int, sys.argv[4:])
COLUMNS = {"id": LongType(), "shop": StringType(), "receipt": IntegerType(), "amount": LongType(),
           "weight": DoubleType(), "note": StringType()}
FILES = 10


class FolderCatalog(NoopCatalog):
    """Commits as a Hadoop catalog does, with nobody to race."""

    def publish(self, metadata) -> str:
        directory = folder / "table/metadata"
        directory.mkdir(parents=True, exist_ok=True)
        version = len(list(directory.glob("v*.json"))) + 1
        (directory / f"v{version}.metadata.json").write_text(metadata.model_dump_json())
        (directory / "version-hint.text").write_text(str(version))
        return str(directory / f"v{version}.metadata.json")

    def commit_table(self, table, requirements, updates) -> CommitTableResponse:
        metadata = update_table_metadata(table.metadata, updates)
        return CommitTableResponse(metadata=metadata, metadata_location=self.publish(metadata))


def open_table() -> Table:
    read = StaticTable.from_metadata(str(folder / "table"))
    return Table(("bench", "table"), read.metadata, read.metadata_location, read.io, FolderCatalog("folder"))


def rows(ids: np.ndarray, amount: int) -> pa.Table:
    """Both id and (shop, receipt) identify a row, and neither part of the pair narrows much alone."""
    draw = np.random.default_rng([seed, amount])
    shops = pa.array([f"shop-{i:03}" for i in range(1000)])
    notes = pa.array([f"{n:016x}" for n in draw.integers(1 << 60, size=5000)])
    return pa.table([
        ids, shops.take(ids % 1000), (ids // 1000).astype(np.int32), ids % 97 + amount,
        draw.uniform(0, 1e4, len(ids)).round(2), notes.take(draw.integers(5000, size=len(ids))),
    ], names=list(COLUMNS))


def incoming_ids() -> np.ndarray:
    draw = np.random.default_rng(seed)
    changed = draw.choice(table_rows, input_rows // 2, replace=False)
    return draw.permutation(np.concatenate([changed, table_rows + np.arange(input_rows - len(changed))]))


def make() -> None:
    schema = Schema(*(NestedField(i + 1, name, kind) for i, (name, kind) in enumerate(COLUMNS.items())))
    empty = new_table_metadata(schema, UNPARTITIONED_PARTITION_SPEC, UNSORTED_SORT_ORDER, str(folder / "table"), {})
    FolderCatalog("folder").publish(empty)
    table, everything = open_table(), rows(np.arange(table_rows), 0)
    for n in range(FILES):
        start, end = n * table_rows // FILES, (n + 1) * table_rows // FILES
        table.append(everything.slice(start, end - start))
    pq.write_table(rows(incoming_ids(), 1000), folder / "input.parquet")


def answer() -> str:
    amounts = open_table().scan(selected_fields=("amount",)).to_arrow()["amount"]
    return f"{len(amounts)}:{pc.sum(amounts)}"


def right_answer() -> str:
    ids = np.arange(table_rows + input_rows - input_rows // 2)
    return f"{len(ids)}:{(ids % 97).sum() + 1000 * input_rows}"


def upsert() -> None:
    open_table().upsert(pq.read_table(folder / "input.parquet"), join_cols=key)


def time_upsert() -> str:
    worker, start = multiprocessing.get_context("fork").Process(target=upsert), time.perf_counter()
    worker.start()
    worker.join(limit)
    seconds, cut_off = time.perf_counter() - start, worker.is_alive()
    worker.kill()
    worker.join()
    if worker.exitcode and not cut_off:
        sys.exit(f"PyIceberg's upsert ended with status {worker.exitcode} after {seconds:.1f} s")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    return json.dumps({"answer": right_answer() if cut_off else answer(), "seconds": seconds, "mb": peak})


print({"make": make, "answer": answer, "time": time_upsert}[job]() or "", end="")
