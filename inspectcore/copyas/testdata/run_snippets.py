"""Runs each snippet of TABLE/snippets.json on a table that has moved, and writes the ids that it finds."""

import json
import sys
from pathlib import Path

from pyiceberg.io.pyarrow import PyArrowFileIO

out, recorded, table = sys.argv[1:]
new_input = PyArrowFileIO.new_input
PyArrowFileIO.new_input = lambda io, location: new_input(io, location.replace(recorded, table))

with Path(out, "ids").open("w") as ids:
    for code in json.loads(Path(table, "snippets.json").read_text()):
        names = {}
        exec(code, names)
        print(f"[{' '.join(map(str, sorted(names['rows']['id'].to_pylist())))}]", file=ids)
