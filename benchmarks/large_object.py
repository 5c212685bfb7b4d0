"""How long a large object takes to go up and down, and how much memory the sandbox needs for it.

Run `python -m benchmarks.large_object [GIB]`. It needs Linux, and free disk space of twice the object's size.
"""

import hashlib
import http.client
import os
import re
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.processes import served

MIB = 2**20


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def main(gibibytes):
    block, blocks, sent = os.urandom(MIB), int(gibibytes * 1024), hashlib.sha256()
    for _ in range(blocks):
        sent.update(block)
    with tempfile.TemporaryDirectory() as data, served(Path(data)) as (pid, sandbox):
        sandbox.api("POST", "/storage/v1/b", {"name": "large"}, project="demo")
        print(f"At rest: {peak_megabytes(pid):.0f} MiB of memory")
        with closing(http.client.HTTPConnection(sandbox.url.removeprefix("http://"))) as connection:
            started = time.monotonic()
            connection.request("POST", "/upload/storage/v1/b/large/o?name=object", (block for _ in range(blocks)))
            connection.getresponse().read()
            print(f"Upload: {time.monotonic() - started:.1f} s, peak {peak_megabytes(pid):.0f} MiB")
            started, received = time.monotonic(), hashlib.sha256()
            connection.request("GET", "/storage/v1/b/large/o/object?alt=media")
            response = connection.getresponse()
            while piece := response.read(MIB):
                received.update(piece)
            print(f"Download: {time.monotonic() - started:.1f} s, peak {peak_megabytes(pid):.0f} MiB")
    if received.digest() != sent.digest():
        raise SystemExit("The object came back changed.")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 2)
