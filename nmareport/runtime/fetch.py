"""A program that installs one conda package: fetch.py SPEC PREFIX, with the channel in NMAREPORT_CHANNEL.

It prints the size of the download in MB before it begins, and the cause of a failure on stderr. It has a process of
its own, and leaves it without Python's shutdown, which now and then aborts once rattler has started its threads.
"""

import asyncio
import os
import shutil
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def fetch(spec: str, prefix: Path, channel: str) -> None:
    downloads = prefix.with_name(f"{prefix.name}-downloads")
    records = await solve([channel], [spec], Gateway(downloads / "index"), virtual_packages=VirtualPackage.detect())
    print(round(sum(record.size or 0 for record in records) / 1e6), flush=True)
    shutil.rmtree(prefix, ignore_errors=True)  # only now that another copy is within reach
    await install(records, prefix, cache_dir=downloads / "packages", show_progress=False)
    shutil.rmtree(downloads, ignore_errors=True)


if __name__ == "__main__":
    try:
        asyncio.run(fetch(sys.argv[1], Path(sys.argv[2]), os.environ["NMAREPORT_CHANNEL"]))
    except Exception as error:  # rattler's errors share no base class
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)
