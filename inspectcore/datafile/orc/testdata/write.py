"""Writes ORC files with pyarrow, and beside them the rows they were made from."""

import datetime
import decimal
import random
import sys
from pathlib import Path

import pyarrow as pa
from pyarrow import orc

out = Path(sys.argv[1])
rng = random.Random(7)
ROWS = 12 if "small" in sys.argv[2:] else 9_000


def maybe(make, nulls=0.15):
    return None if rng.random() < nulls else make()


def column(kind, make, nulls=0.15):
    return pa.array([maybe(make, nulls) for _ in range(ROWS)], kind)


def mixed_runs():
    """Repeats, ramps, outliers and noise of every width, for each kind of run."""
    numbers = []
    while len(numbers) < ROWS:
        n, bits = rng.randint(1, 600), rng.randint(1, 63)
        start = rng.randint(-(2**40), 2**40)
        numbers += rng.choice(
            [
                [start] * (n % 12),
                [start + i * bits for i in range(n)],
                sorted((rng.getrandbits(bits) for _ in range(n)), reverse=n % 2),
                [rng.getrandbits(bits) * rng.choice([1, -1]) for _ in range(n)],
                [rng.getrandbits(bits if rng.random() < 0.02 else 5) - n for _ in range(n)],
            ]
        )
    return pa.array([-(2**63), 2**63 - 1, *numbers[: ROWS - 2]])


def word():
    return rng.choice(["", "a", "naïve", "日本語", "nul\0a", "nul\0b", "x" * 300, "z "])


def instant(per_second):
    # ORC cannot hold a fraction in the last second of 1969, so none is drawn.
    second = rng.choice([rng.randint(-9 * 10**9, -2), rng.randint(0, 9 * 10**9)])
    fraction = rng.choice([0, 1, 999, per_second // 1000, rng.randrange(per_second)])
    return second * per_second + fraction


def exact(digits, scale):
    return decimal.Decimal(f"{rng.randint(1 - 10**digits, 10**digits - 1)}E-{scale}")


def point():
    return {"x": maybe(rng.random), "tags": maybe(lambda: [maybe(word) for _ in range(rng.randint(0, 3))])}


POINT = pa.struct([("x", pa.float64()), ("tags", pa.list_(pa.string()))])
SPECIAL = [float("nan"), float("inf"), -0.0, 0.0, 1.5]
table = pa.table(
    {
        "id": pa.array(range(ROWS), pa.int64()),
        "runs": mixed_runs(),
        "flag": column(pa.bool_(), lambda: rng.random() < 0.3),
        "tiny": column(pa.int8(), lambda: rng.choice([-128, 127, 0, 0, 0, 0])),
        "short": column(pa.int16(), lambda: rng.randint(-32768, 32767)),
        "int": column(pa.int32(), lambda: rng.randint(-(2**31), 2**31 - 1)),
        "float": column(pa.float32(), lambda: rng.choice([*SPECIAL, rng.random()])),
        "double": column(pa.float64(), lambda: rng.uniform(-1e9, 1e9), nulls=0),
        "word": column(pa.string(), word),
        "text": column(pa.string(), lambda: f"order {rng.random()}"),
        "bytes": column(pa.binary(), lambda: rng.randbytes(rng.randint(0, 9))),
        "day": column(pa.date32(), lambda: datetime.date.fromordinal(rng.randint(1, 3_000_000))),
        "price": column(pa.decimal128(9, 2), lambda: exact(9, 2)),
        "huge": column(pa.decimal128(38, 10), lambda: exact(rng.randint(1, 38), 10)),
        "local": column(pa.timestamp("us"), lambda: instant(10**6)),
        "zoned": column(pa.timestamp("ns", "UTC"), lambda: instant(10**9)),
        "nothing": column(pa.string(), word, nulls=1),
        "point": column(
            pa.struct([("inner", POINT), ("n", pa.int32())]), lambda: {"inner": maybe(point), "n": rng.randint(0, 9)}
        ),
        "points": column(pa.list_(POINT), lambda: [maybe(point) for _ in range(rng.randint(0, 3))]),
        "map": column(pa.map_(pa.int32(), POINT), lambda: [(k, maybe(point)) for k in range(rng.randint(0, 2))]),
    }
)
widened = pa.schema([f.with_type(pa.int32()) if f.name in ("tiny", "short") else f for f in table.schema])
with pa.ipc.new_stream(str(out / "expected.arrows"), widened) as stream:
    stream.write_table(table.cast(widened))

for codec in ["uncompressed", "zlib", "snappy", "lz4", "zstd"]:
    orc.write_table(table, out / f"all-{codec}.orc", compression=codec, compression_block_size=65536)
    orc.write_table(table.slice(0, 12), out / f"small-{codec}.orc", compression=codec, dictionary_key_size_threshold=1)
orc.write_table(table, out / "all-dictionary.orc", dictionary_key_size_threshold=1)
orc.write_table(table, out / "all-v1.orc", file_version="0.11")
orc.write_table(table, out / "all-v1-dictionary.orc", file_version="0.11", dictionary_key_size_threshold=1)
orc.write_table(table, out / "all-stripes.orc", stripe_size=1024, batch_size=250, compression="zlib")
orc.write_table(table.slice(0, 0), out / "empty.orc")
orc.write_table(
    pa.table({"text": [rng.randbytes(50).hex() for _ in range(60_000)]}), out / "long.orc", compression="zstd"
)

clocks = [
    datetime.datetime(2020, 1, 15, 12),
    datetime.datetime(2020, 7, 15, 12),
    datetime.datetime(1960, 1, 15, 12, 0, 0, 500_000),
]
orc.write_table(pa.table({"clock": pa.array(clocks, pa.timestamp("us"))}), out / "clocks.orc")
union = pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1]), pa.array(["a"])])
orc.write_table(pa.table({"id": [1], "either": union}), out / "union.orc")
hidden = [1.0] * 1024 + [float("nan")] + [9.0] * 1023  # the second row group begins with NaN
orc.write_table(pa.table({"x": hidden}), out / "nan-first.orc", row_index_stride=1024)
