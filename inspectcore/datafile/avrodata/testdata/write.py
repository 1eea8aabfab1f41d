"""Writes Avro files with fastavro, and beside them the rows they were made from."""

import datetime
import decimal
import random
import sys
import uuid
from pathlib import Path

import fastavro
import pyarrow as pa

out = Path(sys.argv[1])
rng = random.Random(11)
ROWS = 5 if "small" in sys.argv[2:] else 9_000


def maybe(make):
    return None if rng.random() < 0.15 else make()


def logical(kind, name, /, **more):
    return {"type": kind, "logicalType": name, **more}


def record(name, *fields, **more):
    members = [{"name": n, "type": t, "field-id": i} for i, n, t in fields]
    return {"type": "record", "name": name, "fields": members, **more}


def exact(digits, scale):
    return decimal.Decimal(f"{rng.randint(1 - 10**digits, 10**digits - 1)}E-{scale}")


def ticks():
    return rng.randint(-(2**50), 2**50)


def moment():
    return datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC) + datetime.timedelta(
        milliseconds=rng.randint(-(2**40), 2**40)
    )


def point():
    return {"x": rng.random(), "label": maybe(lambda: "é" * rng.randint(0, 4))}


def some(make):
    return [make() for _ in range(rng.randint(0, 3))]


POINT = pa.struct([("x", pa.float64()), ("label", pa.string())])
COLUMNS = [
    ("flag", "boolean", pa.bool_(), lambda: rng.random() < 0.5),
    ("int", "int", pa.int32(), lambda: rng.randint(-(2**31), 2**31 - 1)),
    ("long", "long", pa.int64(), lambda: rng.randint(-(2**63), 2**63 - 1)),
    ("float", "float", pa.float32(), lambda: rng.choice([float("nan"), -0.0, rng.random()])),
    ("text", "string", pa.string(), lambda: rng.randbytes(rng.randint(0, 200)).hex()),
    ("bytes", "bytes", pa.binary(), lambda: rng.randbytes(rng.randint(0, 5))),
    ("fixed", {"type": "fixed", "name": "f", "size": 3}, pa.binary(3), lambda: rng.randbytes(3)),
    (
        "uuid",
        logical("fixed", "uuid", name="u", size=16),
        pa.binary(16),
        lambda: uuid.UUID(int=rng.getrandbits(128)).bytes,
    ),
    (
        "colour",
        {"type": "enum", "name": "e", "symbols": ["RED", "BLUE"]},
        pa.string(),
        lambda: rng.choice(["RED", "BLUE"]),
    ),
    (
        "price",
        logical("fixed", "decimal", name="d", size=4, precision=9, scale=2),
        pa.decimal128(9, 2),
        lambda: exact(9, 2),
    ),
    (
        "huge",
        logical("bytes", "decimal", precision=38, scale=10),
        pa.decimal128(38, 10),
        lambda: exact(rng.randint(1, 38), 10),
    ),
    ("day", logical("int", "date"), pa.date32(), lambda: rng.randint(-50_000, 50_000)),
    ("time", logical("long", "time-micros"), pa.time64("us"), lambda: rng.randrange(86_400_000_000)),
    (
        "coarse_time",
        logical("int", "time-millis"),
        pa.time64("us"),
        lambda: datetime.time(rng.randrange(24), 1, 2, 3000),
    ),
    ("zoned", logical("long", "timestamp-micros", **{"adjust-to-utc": True}), pa.timestamp("us", "UTC"), ticks),
    ("nanos", logical("long", "timestamp-nanos", **{"adjust-to-utc": False}), pa.timestamp("ns"), ticks),
    ("coarse", logical("long", "timestamp-millis"), pa.timestamp("us"), moment),
    ("point", record("p", (101, "x", "double"), (102, "label", ["string", "null"])), POINT, point),
    (
        "points",
        {"type": "array", "items": ["null", "p"], "element-id": 103},
        pa.list_(POINT),
        lambda: some(lambda: maybe(point)),
    ),
    (
        "by_name",
        {"type": "map", "values": ["null", "p"], "key-id": 104, "value-id": 105},
        pa.map_(pa.string(), POINT),
        lambda: dict(some(lambda: (str(ticks()), maybe(point)))),
    ),
    (
        "by_number",
        logical("array", "map", items=record("kv", (106, "key", "long"), (107, "value", ["null", "p"]))),
        pa.map_(pa.int64(), POINT),
        lambda: some(lambda: {"key": ticks(), "value": maybe(point)}),
    ),
    (
        "variant",
        record("v", (108, "metadata", "bytes"), (109, "value", "bytes"), logicalType="variant"),
        pa.struct([("metadata", pa.binary()), ("value", pa.binary())]),
        lambda: {"metadata": b"\x01\x00\x00", "value": b"\x0c" + rng.randbytes(1)},
    ),
]
schema = record("row", *[(i + 1, name, ["null", avro]) for i, (name, avro, _, _) in enumerate(COLUMNS)])
rows = [{name: maybe(make) for name, _, _, make in COLUMNS} for _ in range(ROWS)]
table = pa.Table.from_pylist(rows, pa.schema([(name, arrow) for name, _, arrow, _ in COLUMNS]))
with pa.ipc.new_stream(str(out / "expected.arrows"), table.schema) as stream:
    stream.write_table(table)


def write(name, schema, rows, **options):
    with open(out / f"{name}.avro", "wb") as file:
        fastavro.writer(file, schema, rows, **options)


write("null", schema, rows)
write("deflate", schema, rows, codec="deflate", metadata={"long": "header " * 20_000})
write("one-block", schema, rows, sync_interval=1 << 30)
write("small", schema, rows[:5], sync_interval=500)
write("empty", schema, [])
write("union", record("row", (1, "id", "int"), (2, "either", ["int", "string"])), [{"id": 1, "either": "a"}])
vast = {"type": "fixed", "name": "vast", "size": 1 << 30}
write("vast-nulls", record("row", (1, "nothing", ["null", vast])), [{"nothing": None}] * 1000)
