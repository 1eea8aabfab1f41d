"""Check, with PyIceberg's own code, the partition values and metrics of each Hadoop table folder given.

In every data file of every snapshot, column v must agree with its manifest entry.
"""

import math
import sys
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.avro import file as avro_file
from pyiceberg.avro.decoder import StreamingBinaryDecoder
from pyiceberg.conversions import from_bytes
from pyiceberg.manifest import ManifestContent
from pyiceberg.table import StaticTable
from pyiceberg.types import DateType, TimestampType, TimestamptzType, TimeType

avro_file.new_decoder = StreamingBinaryDecoder  # the compiled one rounds a double to a float


def plain(value):
    """Make values comparable: a UUID is its bytes, and NaN equals itself."""
    if isinstance(value, uuid.UUID):
        return value.bytes
    return "NaN" if isinstance(value, float) and math.isnan(value) else value


def stored_values(path, kind):
    column = pq.ParquetFile(path).read()["v"]
    if isinstance(kind, DateType):
        column = column.cast(pa.int32())
    elif isinstance(kind, TimeType | TimestampType | TimestamptzType):
        column = column.cast(pa.int64())
    return column.to_pylist()


def check_file(file, summaries, spec, field):
    kind, stored = field.field_type, stored_values(file.file_path, field.field_type)
    assert file.record_count == file.value_counts[field.field_id] == len(stored), file
    for value in stored:
        for i, part in enumerate(spec.fields):
            assert plain(part.transform.transform(kind)(value)) == plain(file.partition[i]), (file, part, value)
            if file.partition[i] is None:
                assert summaries[i].contains_null, (file, part)
            elif plain(file.partition[i]) == "NaN":
                assert summaries[i].contains_nan is not False, (file, part)
            else:
                result = part.transform.result_type(kind)
                low, high = (plain(from_bytes(result, b)) for b in (summaries[i].lower_bound, summaries[i].upper_bound))
                assert low <= plain(file.partition[i]) <= high, (file, part, low, high)
        if plain(value) == "NaN":
            assert (file.nan_value_counts or {}).get(field.field_id) != 0, file
            continue
        if (low := file.lower_bounds.get(field.field_id)) is not None:
            assert plain(from_bytes(kind, low)) <= plain(value), (file, value)
        if (high := file.upper_bounds.get(field.field_id)) is not None:
            assert plain(from_bytes(kind, high)) >= plain(value), (file, value)


for folder in sys.argv[1:]:
    table = StaticTable.from_metadata(folder)
    column = table.schema().find_field("v")
    for manifest in {m for s in table.snapshots() for m in s.manifests(table.io) if m.content == ManifestContent.DATA}:
        for entry in manifest.fetch_manifest_entry(table.io):
            check_file(entry.data_file, manifest.partitions, table.specs()[manifest.partition_spec_id], column)
    print(column.field_type, "agrees")
