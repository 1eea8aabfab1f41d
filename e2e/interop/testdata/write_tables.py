"""Writes tables with PyIceberg, and in each what PyIceberg reads at every snapshot."""

import collections
import decimal
import functools
import random
import sys
import uuid
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import orc
from pyiceberg import transforms as tr
from pyiceberg import types as ty
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.io.pyarrow import schema_to_pyarrow, write_file
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table import WriteTask
from pyiceberg.typedef import Record

out = Path(sys.argv[1])
rng = random.Random(4)
catalog = SqlCatalog("test", uri="sqlite:///:memory:", warehouse=f"file://{out}")
catalog.create_namespace("test")
ids = iter(range(1, 10**6))


def field(name, kind):
    return ty.NestedField(next(ids), name, kind, required=False)


def struct(**members):
    return ty.StructType(*[field(name, kind) for name, kind in members.items()])


def list_of(kind):
    return ty.ListType(next(ids), kind, element_required=False)


def map_of(key, value):
    return ty.MapType(next(ids), key, next(ids), value, value_required=False)


PRIMITIVES = {
    "flag": ty.BooleanType(),
    "int": ty.IntegerType(),
    "long": ty.LongType(),
    "float": ty.FloatType(),
    "double": ty.DoubleType(),
    "small": ty.DecimalType(9, 2),
    "medium": ty.DecimalType(18, 4),
    "large": ty.DecimalType(38, 10),
    "date": ty.DateType(),
    "time": ty.TimeType(),
    "local": ty.TimestampType(),
    "zoned": ty.TimestamptzType(),
    "text": ty.StringType(),
    "uuid": ty.UUIDType(),
    "fixed": ty.FixedType(5),
    "bytes": ty.BinaryType(),
}
NESTED = {
    "point": struct(x=ty.FloatType(), inner=struct(n=ty.IntegerType(), label=ty.StringType())),
    "items": list_of(struct(count=ty.IntegerType(), price=ty.DecimalType(9, 2))),
    "matrix": list_of(list_of(ty.IntegerType())),
    "by_day": map_of(ty.DateType(), map_of(ty.IntegerType(), list_of(ty.FloatType()))),
}
WORDS = [
    "",
    "a",
    "it's",
    "a b/c=d%3A",
    "日本語のテキスト",
    "😀😀😀😀😀",
    "longer than sixteen characters",
    "longer than sixteen, too",
]


def value(kind, nulls=0.15):
    """A value in Iceberg's own representation: dates and times are integers."""
    if rng.random() < nulls:
        return None
    match kind:
        case ty.StructType():
            return {f.name: value(f.field_type) for f in kind.fields}
        case ty.ListType():
            return [value(kind.element_type) for _ in range(rng.randint(0, 3))]
        case ty.MapType():
            return list({value(kind.key_type, 0): value(kind.value_type) for _ in range(rng.randint(0, 3))}.items())
        case ty.DecimalType():
            bound = 10 ** rng.randint(1, min(kind.precision, 27)) - 1  # PyIceberg rounds beyond 28 digits
            return decimal.Decimal(f"{rng.randint(-bound, bound)}E-{kind.scale}")
        case ty.FloatType() | ty.DoubleType():
            return rng.choice(
                [float("nan"), float("-inf"), 0.0, rng.randint(-999, 999) / 8, rng.randint(-999, 999) / 8]
            )
        case ty.BooleanType():
            return rng.random() < 0.5
        case ty.IntegerType() | ty.DateType():
            return rng.choice([-1, 0, rng.randint(-40_000, 40_000), rng.randint(-40_000, 40_000)])
        case ty.TimeType():
            return rng.randrange(86_400_000_000)
        case ty.StringType():
            return rng.choice(WORDS)
        case ty.UUIDType() | ty.FixedType() | ty.BinaryType():
            return rng.randbytes({"uuid": 16, "binary": rng.randint(0, 20)}.get(str(kind), 5))
    return rng.choice([-1_000_001, 0, rng.randint(-(2**51), 2**51), rng.randint(-(2**51), 2**51)])


def plain(kind):
    """The Arrow type without extensions, field ids or 64-bit offsets."""
    if isinstance(kind, pa.BaseExtensionType):
        return kind.storage_type
    if pa.types.is_struct(kind):
        return pa.struct([(f.name, plain(f.type)) for f in kind])
    if pa.types.is_map(kind):
        return pa.map_(plain(kind.key_type), plain(kind.item_type))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.list_(plain(kind.value_type))
    return {pa.large_string(): pa.string(), pa.large_binary(): pa.binary()}.get(kind, kind)


def plain_schema(schema):
    return pa.schema([(f.name, plain(f.type)) for f in schema])


def some_rows(table, count):
    return [{f.name: value(f.field_type) for f in table.schema().fields} | {"id": next(ids)} for _ in range(count)]


def as_arrow(table, rows):
    return pa.Table.from_pylist(rows, plain_schema(table.schema().as_arrow()))


def create(name, columns, partition=(), **properties):
    schema = Schema(field("id", ty.LongType()), *[field(n, kind) for n, kind in columns.items()])
    spec = [PartitionField(schema.find_field(n).field_id, 1000 + i, t, f"p{i}") for i, (n, t) in enumerate(partition)]
    properties = {key.replace("__", ".").replace("_", "-"): v for key, v in properties.items()}
    return catalog.create_table(f"test.{name}", schema, partition_spec=PartitionSpec(*spec), properties=properties)


def commit(table, files):
    with table.transaction() as transaction, transaction.update_snapshot().fast_append() as snapshot:
        for file in files:
            snapshot.append_data_file(file)


def append(table, count):
    """Partitions with PyIceberg's transforms, which Table.append applies only through an optional extension."""
    schema, spec = table.schema(), table.spec()
    sources = [schema.find_field(p.source_id) for p in spec.fields]
    groups = collections.defaultdict(list)
    for row in some_rows(table, count):
        groups[
            tuple(p.transform.transform(s.field_type)(row[s.name]) for p, s in zip(spec.fields, sources, strict=True))
        ].append(row)
    tasks = []
    for key, rows in groups.items():
        partition = SimpleNamespace(
            partition=Record(*key), to_path=functools.partial(spec.partition_to_path, Record(*key), schema)
        )
        batches = as_arrow(table, rows).cast(schema.as_arrow()).to_batches()
        tasks.append(WriteTask(uuid.uuid4(), 0, schema, batches, partition_key=partition if key else None))
    commit(table, list(write_file(table.io, table.metadata, iter(tasks))))


def folder(table):
    return Path(table.location().removeprefix("file://"))


def codecs():
    table = create(
        "codecs", PRIMITIVES | NESTED, write__parquet__row_group_limit="25", write__parquet__page_size_bytes="64"
    )
    for codec in ["uncompressed", "snappy", "gzip", "lz4", "brotli", "zstd"]:
        table.transaction().set_properties({"write.parquet.compression-codec": codec}).commit_transaction()
        append(table, 40)


def transforms():
    def over(transform, *leave_out):
        return [
            (n, transform) for n, kind in PRIMITIVES.items() if transform.can_transform(kind) and n not in leave_out
        ]

    families = {
        "identity": over(tr.IdentityTransform(), "uuid"),
        "bucket": over(tr.BucketTransform(7)),
        "truncate": over(tr.TruncateTransform(3)),
        "void": over(tr.VoidTransform(), "uuid"),
        "year": over(tr.YearTransform()),
        "month": over(tr.MonthTransform()),
        "day": over(tr.DayTransform()),
        "hour": over(tr.HourTransform()),
    }
    for i, (name, partition) in enumerate(families.items()):
        table = create(name, {n: PRIMITIVES[n] for n, _ in partition}, partition, format_version=str(1 + i % 2))
        append(table, 6)
        append(table, 6)


def evolution():
    table = create("evolution", {n: PRIMITIVES[n] for n in ["int", "float", "small", "text", "date"]} | NESTED)
    append(table, 20)
    with table.update_schema() as change:
        change.rename_column("text", "was_text").rename_column("point.inner.label", "name")
        change.update_column("int", ty.LongType()).update_column("float", ty.DoubleType()).update_column(
            "small", ty.DecimalType(20, 2)
        )
        change.update_column("point.inner.n", ty.LongType()).update_column("items.element.count", ty.LongType())
    table.delete("date < '1970-01-01'")
    with table.update_spec() as change:
        change.add_field("was_text", tr.TruncateTransform(1), "initial")
    append(table, 10)
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "promoted").commit()
    table.update_schema().delete_column("point.x").delete_column("date").commit()
    with table.update_schema() as change:
        change.add_column("text", ty.StringType()).add_column("date", ty.DateType()).add_column(
            ("items", "note"), ty.StringType()
        )
        change.add_column(("point", "x"), ty.StringType()).move_after("by_day", "id")
    with table.update_spec() as change:
        change.remove_field("initial").add_field("date", tr.YearTransform(), "year")
    append(table, 10)


def imported():
    """Files that were not written for Iceberg: no field ids, and other page layouts."""
    # PyIceberg reads a null list of structs as an empty one, so it is no judge of "items".
    table = create("imported", {n: kind for n, kind in (PRIMITIVES | NESTED).items() if n not in ("uuid", "items")})
    for i, options in enumerate([{"data_page_version": "2.0"}, {"use_dictionary": False}]):
        path = folder(table) / f"imported-{i}.parquet"
        pq.write_table(
            as_arrow(table, some_rows(table, 30)),
            path,
            store_decimal_as_integer=i == 0,
            write_page_index=True,
            **options,
        )
        table.add_files([f"file://{path}"])
    table.update_schema().rename_column("int", "renamed").commit()


def orc_files():
    table = create("orc", {n: kind for n, kind in PRIMITIVES.items() if n not in ("time", "uuid", "fixed")})
    for codec in ["zlib", "zstd"]:
        path = folder(table) / f"{codec}.orc"
        rows = as_arrow(table, some_rows(table, 30)).cast(schema_to_pyarrow(table.schema(), file_format=FileFormat.ORC))
        orc.write_table(rows, path, compression=codec)
        described = {
            "content": DataFileContent.DATA,
            "file_path": f"file://{path}",
            "file_format": FileFormat.ORC,
            "partition": Record(),
        }
        commit(table, [DataFile.from_args(**described, record_count=len(rows), file_size_in_bytes=path.stat().st_size)])
    table.update_schema().rename_column("text", "renamed").update_column("int", ty.LongType()).commit()


for write in [codecs, transforms, evolution, imported, orc_files]:
    write()
for name in catalog.list_tables("test"):
    table = catalog.load_table(name)
    for snapshot_id in [None, *[s.snapshot_id for s in table.snapshots()]]:
        rows = table.scan(snapshot_id=snapshot_id).to_arrow()
        with pa.ipc.new_stream(
            str(folder(table) / f"{snapshot_id or 'current'}.arrows"), plain_schema(rows.schema)
        ) as stream:
            stream.write_table(rows.cast(plain_schema(rows.schema)))
