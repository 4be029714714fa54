"""Opens a profile in the speedscope at $SPEEDSCOPE, as its own command does."""

import base64
import collections
import html
import os
import pathlib
import re

UNITS = {"": 1, "s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}


def own_weights(test, name, data):
    """What the table shows as each function's own weight: a count, or seconds."""
    script = test.write(
        "load.js", f"speedscope.loadFileFromBase64('{name}', '{base64.b64encode(data).decode()}')")
    page = pathlib.Path(os.environ["SPEEDSCOPE"], "dist/release/index.html").as_uri()
    dom = test.execute(
        "chromium", "--headless", "--no-sandbox", "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-unsafe-swiftshader",
        "--allow-file-access-from-files", "--window-size=1200,900",
        "--virtual-time-budget=10000", "--dump-dom",
        f"{page}#localProfilePath={script}&view=sandwich", env={"PATH": os.environ["PATH"]}).stdout
    shown = collections.Counter()
    for row in re.findall(r"<tr.*?</tr>", dom, re.S):
        cells = [html.unescape(re.sub("<.*?>", "", cell)).strip()
                 for cell in re.findall(r"<td.*?</td>", row, re.S)]
        if cells and cells[0].endswith("%)"):  # the other table lists the profiles
            figure, unit = re.match(r"([\d.]+)(\S*)", cells[1]).groups()
            shown[cells[2]] += float(figure) * UNITS[unit]
    return shown
