"""Measures each field at each snapshot of a table, from its Parquet files' own values.

PyIceberg says which files are live and whether their writer recorded bounds.
No manifest statistic's value is looked at.
"""

import functools
import json
import sys

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyiceberg.manifest import DataFileContent, ManifestEntryStatus
from pyiceberg.table import StaticTable


def leaves(fields, arrays):
    for field, array in zip(fields, arrays, strict=True):
        if pa.types.is_struct(field.type):
            yield from leaves(field.type, array.flatten())
        else:
            yield int(field.metadata[b"PARQUET:field_id"]), array


@functools.cache
def columns_of(path):
    file = pq.ParquetFile(path.removeprefix("file://"))
    table, footer = file.read(), file.metadata
    groups = [footer.row_group(i) for i in range(footer.num_row_groups)]
    return table.num_rows, {
        field_id: (array, sum(group.column(i).total_compressed_size for group in groups))
        for i, (field_id, array) in enumerate(leaves(table.schema, table.columns))
    }


def measure(files, field_id):
    total = {"files": len(files), "filesBefore": 0, "unbounded": 0, "values": 0, "nulls": 0, "bytes": 0}
    ends = []
    for file in files:
        rows, columns = columns_of(file.file_path)
        total["values"] += rows
        if field_id not in columns:
            total["filesBefore"] += 1
            total["nulls"] += rows
            continue
        array, size = columns[field_id]
        total["nulls"] += array.null_count
        total["bytes"] += size
        if field_id in file.lower_bounds:
            ends += pc.min_max(array).as_py().values()
        elif array.null_count < rows:
            total["unbounded"] += 1
    if ends:
        total["lower"], total["upper"] = (
            end.isoformat(timespec="microseconds") if hasattr(end, "isoformat") else str(end)
            for end in (min(ends), max(ends))
        )
    return total


def main():
    table, measured = StaticTable.from_metadata(sys.argv[1]), {}
    for snapshot in table.snapshots():
        entries = [
            entry
            for manifest in snapshot.manifests(table.io)
            for entry in manifest.fetch_manifest_entry(table.io)
            if entry.data_file.content == DataFileContent.DATA
        ]
        live = [entry.data_file for entry in entries]
        added = [
            entry.data_file
            for entry in entries
            if entry.status == ManifestEntryStatus.ADDED and entry.snapshot_id == snapshot.snapshot_id
        ]
        schema = table.schemas()[snapshot.schema_id]
        for field_id in schema.field_ids:
            if schema.find_type(field_id).is_primitive:
                measured[f"{snapshot.snapshot_id}/{field_id}"] = [measure(live, field_id), measure(added, field_id)]
    json.dump(measured, sys.stdout)


main()
