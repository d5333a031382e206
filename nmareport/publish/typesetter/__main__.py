import gc
import os
import sys

import msgspec

from nmareport.publish.typesetter.job import Job
from nmareport.runtime.pango import load_weasyprint


def main() -> None:
    gc.disable()  # nearly every object lives until the end
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # nothing that a library prints may get into the PDF
    load_weasyprint()
    from nmareport.publish.typesetter.setting import Typesetter

    typesetter = Typesetter()
    output.write(typesetter.pdf(msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Job)))
    output.flush()


if __name__ == "__main__":
    main()
    os._exit(0)  # or the interpreter would take every box of every page apart
