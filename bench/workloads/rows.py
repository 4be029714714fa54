"""Keeps an interpreter busy for as many seconds of CPU time as the argument says."""

import json
import re
import sys
import time
import zlib

rows = [{"id": str(i), "name": f"row {i * 7919 % 1000}"} for i in range(2000)]
while time.process_time() < float(sys.argv[1]):
    text = json.dumps(sorted(rows, key=lambda row: str(row["name"])))
    json.loads(text)
    re.findall(r"\d+", text)
    zlib.compress(text.encode())
