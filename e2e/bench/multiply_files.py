#!/usr/bin/env python3
"""Write a table with several times the files of the `files` or `files-py` table of make_tables.py.

usage: multiply_files.py TABLE OUT TIMES

Each commit adds TIMES manifests in place of one. They differ only in their files' names, which takes
a minute where PyIceberg's writers would take twenty.
"""

import json
import sys
import zlib
from pathlib import Path

import fastavro


def varint(number: int) -> bytes:
    number, encoded = number << 1, bytearray()
    while number >= 0x80:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*encoded, number])


def copy_name(path: str, copy: int) -> str:
    return path.replace("-m0.avro", f"-m{copy}.avro")


def multiply_manifest(source: Path, out: Path, times: int) -> list[int]:
    """Write the copies, with the original's header and blocks, and return their sizes."""
    original = source.read_bytes()
    sync = original[-16:]
    with source.open("rb") as file:
        blocks = [(b.num_records, b.bytes_.getvalue()) for b in fastavro.block_reader(file)]
    sizes = []
    for copy in range(times):
        parts = [original[:original.index(sync) + len(sync)]]
        for records, data in blocks:
            packed = zlib.compress(data.replace(b"/00000-0-", b"/%05d-0-" % copy), wbits=-15)
            parts += [varint(records), varint(len(packed)), packed, sync]
        sizes.append((out / copy_name(source.name, copy)).write_bytes(b"".join(parts)))
    return sizes


def multiply_list(source: Path, out: Path, sizes: dict[str, list[int]]) -> None:
    with source.open("rb") as file:
        reader = fastavro.reader(file)
        manifests = [m | {"manifest_path": copy_name(m["manifest_path"], copy), "manifest_length": size}
                     for m in reader for copy, size in enumerate(sizes[Path(m["manifest_path"]).name])]
    header = {k: v for k, v in reader.metadata.items() if not k.startswith("avro.")}
    with (out / source.name).open("wb") as file:
        fastavro.writer(file, json.loads(reader.metadata["avro.schema"]), manifests,
                        codec="deflate", sync_interval=64_000, metadata=header)


def main() -> None:
    table, out, times = Path(sys.argv[1], "metadata"), Path(sys.argv[2], "metadata"), int(sys.argv[3])
    out.mkdir(parents=True, exist_ok=True)
    sizes = {path.name: multiply_manifest(path, out, times) for path in table.glob("*-m0.avro")}
    for path in table.glob("snap-*.avro"):
        multiply_list(path, out, sizes)
    metadata = json.loads((table / "v1.metadata.json").read_text())
    for snapshot in metadata["snapshots"]:
        for key in ("added-data-files", "added-records", "total-data-files", "total-records"):
            snapshot["summary"][key] = str(int(snapshot["summary"][key]) * times)
    (out / "v1.metadata.json").write_text(json.dumps(metadata))
    (out / "version-hint.text").write_text("1")


if __name__ == "__main__":
    main()
