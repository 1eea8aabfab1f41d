"""Compare scans of metadata tables with two independent readings.

usage: agree.py JOBS.json

Each job names a table, a snapshot and a folder of Arrow streams, one per metadata table. They are
compared with PyIceberg's inspect, and with fastavro's plain decoding of the same files. Prints JSON:
the differences, and the columns that each source vouched for.
"""

import base64
import datetime as dt
import gzip
import json
import re
import struct
import sys
import uuid
from collections import Counter, defaultdict
from pathlib import Path

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import orc
from pyiceberg.catalog.noop import NoopCatalog
from pyiceberg.conversions import from_bytes
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.schema import Schema, index_by_id
from pyiceberg.table import StaticTable
from pyiceberg.table.metadata import TableMetadataUtil
from pyiceberg.types import DoubleType, LongType
from pyroaring import BitMap64

EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
MICROSECOND = dt.timedelta(microseconds=1)
COUNTS = {"column_size": "column_sizes", "value_count": "value_counts",
          "null_value_count": "null_value_counts", "nan_value_count": "nan_value_counts"}
MAPS = [*COUNTS.values(), "lower_bounds", "upper_bounds"]
OPTIONAL = ["key_metadata", "split_offsets", "equality_ids", "sort_order_id", "first_row_id",
            "referenced_data_file", "content_offset", "content_size_in_bytes"]


def plain(value):
    """One spelling for each value, whichever library read it."""
    match value:
        case dt.datetime():
            return (value.replace(tzinfo=value.tzinfo or dt.UTC) - EPOCH) // MICROSECOND
        case dt.date():
            return (value - EPOCH.date()).days
        case dt.time():
            return plain(dt.datetime.combine(EPOCH.date(), value))
        case uuid.UUID():
            return value.bytes
        case float():
            return repr(value)
        case dict():
            return tuple(sorted((k, plain(v)) for k, v in value.items()))
        case [tuple(), *_]:
            return plain(dict(value))
        case list():
            return tuple(plain(v) for v in value)
    return value


def flatten(row, prefix=""):
    """A row by dotted names. Maps are lists of pairs, so they stay whole."""
    flat = {}
    for name, value in row.items():
        flat |= flatten(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: plain(value)}
    return flat


class Files:
    """A moved table's files."""

    def __init__(self, folder):
        self.folder = Path(folder)
        expected = json.loads(Path(f"{folder}.expected.json").read_text())
        self.roots = sorted(expected["recorded_roots"], key=len, reverse=True)
        self.metadata_path = self.folder / expected["metadata"]
        data = self.metadata_path.read_bytes()
        self.text = gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
        self.metadata = json.loads(self.text)

    def local(self, path):
        root = next((r for r in self.roots if path.startswith(r)), None)
        return path if root is None else str(self.folder / path[len(root):].lstrip("/"))

    def avro(self, path):
        with open(self.local(path), "rb") as file:
            return list(fastavro.reader(file))


def decode_bound(kind, data):
    if data is None:
        return None
    if len(data) == 4 and kind in (LongType(), DoubleType()):  # written before a promotion
        return struct.unpack("<i" if kind == LongType() else "<f", data)[0]
    return from_bytes(kind, data)


class PlainReading:
    """The tables that come from manifests, by the table spec alone."""

    def __init__(self, files):
        self.files, meta = files, files.metadata
        specs = meta.get("partition-specs") or [{"spec-id": 0, "fields": meta["partition-spec"]}]
        self.specs = {s["spec-id"]: [f["name"] for f in s["fields"]] for s in specs}
        self.no_partition = dict.fromkeys(name for names in self.specs.values() for name in names)
        self.snapshots = {s["snapshot-id"]: s for s in meta.get("snapshots", [])}
        current = next((s for s in meta.get("schemas", []) if s["schema-id"] == meta["current-schema-id"]), None)
        text = json.dumps(current or meta["schema"])
        schema = Schema.model_validate_json(text) if '"variant"' not in text else Schema()
        self.leaves = {schema.find_column_name(i): f
                       for i, f in index_by_id(schema).items() if f.field_type.is_primitive}

    def manifests(self, snapshot):
        if "manifests" in snapshot:
            return [{"manifest_path": p, "partition_spec_id": 0} for p in snapshot["manifests"]]
        return self.files.avro(snapshot["manifest-list"])

    def entries(self, manifest):
        sequence, row_id = manifest.get("sequence_number") or 0, manifest.get("first_row_id")
        for entry in self.files.avro(manifest["manifest_path"]):
            written, spec = entry["data_file"], manifest["partition_spec_id"]
            maps = {m: written.get(m) and [(p["key"], p["value"]) for p in written[m]] for m in MAPS}
            file = {k: written[k] for k in ("file_path", "file_format", "record_count", "file_size_in_bytes")}
            file |= {k: written.get(k) for k in OPTIONAL} | maps
            file |= {"content": written.get("content") or 0, "spec_id": spec}
            own = zip(self.specs[spec], (written["partition"] or {}).values(), strict=True)
            file["partition"] = self.no_partition | dict(own)
            if row_id is not None and file["first_row_id"] is None and entry["status"] != 2:
                file["first_row_id"], row_id = row_id, row_id + file["record_count"]
            inherited = sequence if entry["status"] == 1 or sequence == 0 else None
            numbers = {k: inherited if entry.get(k) is None else entry[k]
                       for k in ("sequence_number", "file_sequence_number")}
            yield numbers | {"status": entry["status"],
                             "snapshot_id": entry.get("snapshot_id") or manifest.get("added_snapshot_id"),
                             "data_file": file,
                             "readable_metrics": self.metrics({m: dict(v or []) for m, v in maps.items()})}

    def metrics(self, maps):
        return {name: {k: maps[m].get(f.field_id) for k, m in COUNTS.items()}
                | {k: decode_bound(f.field_type, maps[k + "s"].get(f.field_id)) for k in ("lower_bound", "upper_bound")}
                for name, f in self.leaves.items()}

    def entry_tables(self, manifests, prefix):
        entries = [e for m in manifests for e in self.entries(m)]
        files = [e["data_file"] | {"readable_metrics": e["readable_metrics"]} for e in entries if e["status"] != 2]
        return {prefix + "entries": entries, prefix + "files": files,
                prefix + "data_files": [f for f in files if f["content"] == 0],
                prefix + "delete_files": [f for f in files if f["content"] != 0]}

    def partitions(self, entries):
        groups = defaultdict(list)
        for e in entries:
            if e["status"] != 2:
                groups[plain(e["data_file"]["partition"]), frozenset(self.specs[e["data_file"]["spec_id"]])].append(e)
        for group in groups.values():
            by = [[e["data_file"] for e in group if e["data_file"]["content"] == c] for c in range(3)]
            row = {"partition": group[0]["data_file"]["partition"],
                   "total_data_file_size_in_bytes": sum(f["file_size_in_bytes"] for f in by[0])}
            for files, kind in zip(by, ("", "position_delete_", "equality_delete_"), strict=True):
                row |= {kind + "record_count": sum(f["record_count"] for f in files), kind + "file_count": len(files)}
            commits = [self.snapshots[e["snapshot_id"]] for e in group if e["snapshot_id"] in self.snapshots]
            last = max(commits, key=lambda s: s["timestamp-ms"], default=None)
            yield row | {"last_updated_at": last and last["timestamp-ms"] * 1000,
                         "last_updated_snapshot_id": last and last["snapshot-id"]}

    def position_deletes(self, delete_files):
        for file in (f for f in delete_files if f["content"] == 1):
            path = self.files.local(file["file_path"])
            if file["file_format"] == "PUFFIN":
                blob = Path(path).read_bytes()[file["content_offset"]:][:file["content_size_in_bytes"]]
                rows = [{"file_path": file["referenced_data_file"], "pos": p} for p in BitMap64.deserialize(blob[8:-4])]
            else:
                stored = orc.read_table(path) if file["file_format"] == "ORC" else pq.ParquetFile(path).read()
                rows = stored.to_pylist()
            v3 = self.files.metadata["format-version"] > 2
            extra = ("partition", "spec_id") + ("content_offset", "content_size_in_bytes") * v3
            for row in rows:
                yield {"row": None} | row | {k: file[k] for k in extra} | {"delete_file_path": file["file_path"]}

    def tables(self, snapshot_id):
        if snapshot_id is None:
            shared = {m["manifest_path"]: m for s in reversed(self.snapshots.values()) for m in self.manifests(s)}
            return self.entry_tables(shared.values(), "all_")
        tables = self.entry_tables(self.manifests(self.snapshots[snapshot_id]), "")
        return tables | {"partitions": list(self.partitions(tables["entries"])),
                         "position_deletes": list(self.position_deletes(tables["delete_files"]))}


def inspect_tables(files, snapshot_id):
    """What PyIceberg can read, less the columns in which it is known to differ from Spark."""

    class MovedIO(PyArrowFileIO):
        def new_input(self, location):
            return super().new_input(files.local(location))

    try:
        metadata = TableMetadataUtil.parse_raw(files.text.decode())
    except Exception:
        return
    inspect = StaticTable(("t", "t"), metadata, str(files.metadata_path), MovedIO(), NoopCatalog("none")).inspect
    names = ["entries", "files", "data_files", "delete_files", "partitions"] if snapshot_id else [
        "snapshots", "history", "refs", "metadata_log_entries", "manifests", "all_manifests",
        "all_files", "all_data_files", "all_delete_files"]
    for name in names:
        try:
            rows = getattr(inspect, name)(*[snapshot_id] * bool(snapshot_id)).to_pylist()
        except Exception:
            continue
        partitions = [row.get("data_file", row).get("partition", {}) for row in rows]
        # It rounds doubles to floats.
        for field in {k for p in partitions for k, v in p.items() if isinstance(v, float)}:
            for partition in partitions:
                del partition[field]
        yield name, [mend(row) for row in rows]


def mend(row):
    """Drop or correct what PyIceberg gets wrong. The plain reading still covers those columns."""
    # Of partitions it compares a snapshot id with a time, and leaves out deletes older than all data.
    row = {k: v for k, v in row.items() if not k.startswith(("last_updated_", "position_delete_", "equality_delete_"))}
    if row.get("operation") == "None":
        row["operation"] = None
    for summary in row.get("partition_summaries", []):
        for key in ("lower_bound", "upper_bound"):
            if re.fullmatch(r"[\w+/]{22}==", summary[key] or ""):  # it prints a uuid as binary
                summary[key] = str(uuid.UUID(bytes=base64.b64decode(summary[key])))
    return row


def differences(ours, theirs, lenient):
    """Compare as bags of rows, over the columns that `theirs` has. Returns the columns and the faults."""
    ours, theirs = [flatten(r) for r in ours], [flatten(r) for r in theirs]
    columns = sorted({c for r in theirs for c in r})
    if lenient:  # PyIceberg gives metrics for nested columns as a whole, and none for their members
        columns = [c for c in columns if "readable_metrics" not in c or any(c in r for r in ours[:1])]

    def cell(row, column):
        value = row.get(column, "absent" if any(column in r for r in theirs[:1]) else None)
        return None if lenient and value in ((), b"", "") else value  # and it does not tell empty from null

    faults = []
    for group in [*([c] for c in columns), columns]:
        got, want = (Counter(tuple(cell(r, c) for c in group) for r in rows) for rows in (ours, theirs))
        if got != want and (len(group) == 1 or not faults):
            faults.append(f"{group[:3]}: only ours {list(got - want)[:2]}, only theirs {list(want - got)[:2]}"[:500])
    return columns, faults


def main():
    faults, vouched = [], defaultdict(set)
    for job in json.loads(Path(sys.argv[1]).read_text()):
        files, snapshot_id = Files(job["table"]), int(job["snapshot"]) if job["snapshot"] else None
        sources = [("pyiceberg", *t) for t in inspect_tables(files, snapshot_id)]
        try:
            sources += [("fastavro", *t) for t in PlainReading(files).tables(snapshot_id).items()]
        except FileNotFoundError:
            pass
        for source, name, theirs in sources:
            stream = Path(job["scans"], name)
            label = f"{files.folder.name} {job['snapshot']} {name} against {source}"
            if not stream.exists():
                faults.append(f"{label}: our scan failed")
                continue
            ours = pa.ipc.open_stream(stream).read_all()
            ours.validate(full=True)
            columns, found = differences(ours.to_pylist(), theirs, source == "pyiceberg")
            faults += [f"{label}: {fault}" for fault in found]
            vouched[name] |= {c.split(".")[0] for c in columns}
    print(json.dumps({"faults": faults, "vouched": {name: sorted(columns) for name, columns in vouched.items()}}))


main()
