"""Print what PyIceberg reads at every snapshot of each Hadoop table folder given.

One JSON object a line: the folder, the snapshot id and its rows.
"""

import datetime
import json
import sys

from pyiceberg.table import StaticTable


def encode(value):
    if isinstance(value, datetime.datetime):
        return value.isoformat(timespec="microseconds")
    return str(value)


for folder in sys.argv[1:]:
    table = StaticTable.from_metadata(folder)
    for snapshot in table.snapshots():
        rows = table.scan(snapshot_id=snapshot.snapshot_id).to_arrow().to_pylist()
        print(json.dumps({"Dir": folder, "Snapshot": snapshot.snapshot_id, "Rows": rows}, default=encode))
