"""Writes Parquet files with pyarrow, each beside an Arrow stream of the rows it must give."""

import decimal
import random
import struct
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

OUT = Path(sys.argv[1])
SMALL = sys.argv[2:] == ["small"]  # seeds for the fuzzer
ROWS = 12 if SMALL else 5_000
rng = random.Random(7)


def draw(kind, nulls):
    """A random value of an Arrow type, which is null with the given chance at each level."""
    types = pa.types
    if rng.random() < nulls or types.is_null(kind):
        return None
    if types.is_struct(kind):
        return {f.name: draw(f.type, nulls if f.nullable else 0) for f in kind}
    if types.is_map(kind):
        return [(draw(kind.key_type, 0), draw(kind.item_type, nulls)) for _ in range(rng.randrange(3))]
    if types.is_list(kind):
        return [draw(kind.value_type, nulls) for _ in range(rng.randrange(4))]
    if types.is_boolean(kind):
        return rng.random() < 0.5
    if types.is_unsigned_integer(kind):
        return rng.getrandbits(kind.bit_width)
    if types.is_integer(kind):
        return rng.getrandbits(kind.bit_width) - (1 << kind.bit_width - 1)
    if types.is_float16(kind):
        return struct.unpack("<e", struct.pack("<H", rng.randrange(0x7C01) | rng.getrandbits(1) << 15))[0]
    if types.is_floating(kind):
        return rng.choice([rng.uniform(-1e6, 1e6)] * 9 + [float("nan"), float("inf"), -0.0])
    if types.is_decimal(kind):
        return decimal.Decimal(f"{rng.randrange(1 - 10**kind.precision, 10**kind.precision)}e-{kind.scale}")
    if types.is_string(kind):
        return rng.choice(["", "shared prefix é "]) + "x" * rng.randrange(3) + rng.choice(["", str(rng.randrange(900))])
    if types.is_binary(kind):
        return rng.randbytes(rng.randrange(6))
    if types.is_fixed_size_binary(kind):
        return rng.randbytes(kind.byte_width)
    if types.is_date(kind):
        return rng.randrange(-30_000, 30_000)
    per_second = {"ms": 10**3, "us": 10**6, "ns": 10**9}[kind.unit]
    if types.is_time(kind):
        return rng.randrange(86_400 * per_second)
    return rng.randrange(-2 * 10**9 * per_second, 4 * 10**9 * per_second)


def table_of(kinds, nulls=0.2, rows=ROWS):
    return pa.table({name: pa.array([draw(kind, nulls) for _ in range(rows)], kind) for name, kind in kinds.items()})


def write(name, table, expected=None, **options):
    usual = {"data_page_size": 2_000, "write_batch_size": 300, "row_group_size": 3_000, "store_schema": False}
    pq.write_table(table, OUT / f"{name}.parquet", **usual | options)
    expected = table.cast(table.schema if expected is None else pa.schema(expected), safe=False)
    with pa.ipc.new_stream(OUT / f"{name}.arrow", expected.schema) as stream:
        stream.write_table(expected)


FLAT = {
    "bool": pa.bool_(), "int": pa.int32(), "long": pa.int64(), "float": pa.float32(), "double": pa.float64(),
    "string": pa.string(), "binary": pa.binary(), "fixed": pa.binary(5), "date": pa.date32(), "time": pa.time64("us"),
    "timestamp": pa.timestamp("us"), "tz": pa.timestamp("us", "UTC"), "ns": pa.timestamp("ns"),
    "small": pa.decimal128(7, 2), "medium": pa.decimal128(18, 4), "large": pa.decimal128(38, 10), "nothing": pa.null(),
}  # fmt: skip
POINT = pa.struct([pa.field("x", pa.int32(), nullable=False), ("label", pa.string())])
NESTED = {
    "list": pa.list_(pa.int64()),
    "point": POINT,
    "map": pa.map_(pa.string(), pa.list_(POINT)),
    "cube": pa.list_(pa.list_(pa.list_(pa.bool_()))),
    "deep": pa.struct([("a", pa.struct([("b", pa.list_(pa.map_(pa.int32(), pa.string()))), ("c", pa.float64())]))]),
}
flat, nested = table_of(FLAT), table_of(NESTED)

for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
    write(f"codec-{codec}", flat.slice(0, 700), compression=codec, write_page_checksum=True)
for version in ["1.0", "2.0"]:
    pages = {"data_page_version": version}
    write(f"dictionary-{version}", flat, dictionary_pagesize_limit=3_000, **pages)
    write(f"plain-{version}", flat, use_dictionary=False, **pages)
    write(f"nested-{version}", nested, **pages)
    write(f"all-null-{version}", table_of(FLAT | NESTED, nulls=1, rows=min(ROWS, 500)), **pages)
    for name, encodings in {
        "delta": {"int": "DELTA_BINARY_PACKED", "long": "DELTA_BINARY_PACKED", "date": "DELTA_BINARY_PACKED",
                  "string": "DELTA_BYTE_ARRAY", "fixed": "DELTA_BYTE_ARRAY", "large": "DELTA_BYTE_ARRAY",
                  "binary": "DELTA_LENGTH_BYTE_ARRAY", "bool": "RLE"},
        "split": dict.fromkeys(["int", "long", "float", "double", "fixed", "medium"], "BYTE_STREAM_SPLIT"),
    }.items():  # fmt: skip
        chosen = flat.select(list(encodings))
        write(f"{name}-{version}", chosen, use_dictionary=False, column_encoding=encodings, **pages)

full = table_of({name: kind for name, kind in FLAT.items() if name != "nothing"}, nulls=0)
write("required", full.cast(pa.schema([f.with_nullable(False) for f in full.schema])))
write("rare-nulls", table_of(FLAT, nulls=0.0005), row_group_size=ROWS, data_page_size=1 << 20)
write("empty", flat.slice(0, 0))
write("integer-decimals", flat.select(["small", "medium", "large"]), store_decimal_as_integer=True)
write("old-list-names", nested.slice(0, 500), use_compliant_nested_type=False)
write("int96", flat.select(["timestamp", "tz"]), use_deprecated_int96_timestamps=True)

WIDENED = {
    pa.int8(): pa.int32(), pa.int16(): pa.int32(), pa.uint8(): pa.int32(), pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(), pa.uint64(): pa.decimal128(20, 0), pa.float16(): pa.float32(),
    pa.time32("ms"): pa.time64("us"), pa.time64("ns"): pa.time64("us"), pa.timestamp("ms"): pa.timestamp("us"),
}  # fmt: skip
write("widened", table_of({str(kind): kind for kind in WIDENED}), {str(k): wide for k, wide in WIDENED.items()})
if SMALL:
    sys.exit()

distinct = table_of({"long": pa.int64(), "fixed": pa.binary(12)}, nulls=0.01, rows=70_000)
distinct = distinct.append_column("binary", distinct["fixed"].cast(pa.binary()))
for name, checksum in [("large-dictionary", False), ("large-checked-dictionary", True)]:
    write(name, distinct, compression="zstd", row_group_size=70_000, write_page_checksum=checksum)

# Sorted, with pages that end at different rows in each column, for pruning.
count = 40_000
ordered = pa.table({
    "id": pa.array(range(count), pa.int64()),
    "name": [f"{i // 7:06}" if i % 9_000 > 2_500 else None for i in range(count)],
    "tags": pa.array([[rng.getrandbits(30) for _ in range(i % 4)] for i in range(count)], pa.list_(pa.int32())),
    "noise": pa.array([rng.randbytes(rng.randrange(60)) for _ in range(count)]),
})  # fmt: skip
for name, indexed in [("indexed", True), ("unindexed", False)]:
    write(name, ordered, write_page_index=indexed, row_group_size=25_000, data_page_size=8_000, use_dictionary=["name"])
