"""Starts the program, as `eegclass`, as `python -m eegclass` and in the bundle."""

import gc
import io
import signal
import sys

from eegclass import cli
from eegclass.files import SPELL_OUT


def main() -> int:
    # Windows gives files and pipes a legacy code page, which lacks ≤ and most names' scripts.
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors=SPELL_OUT)
    # A job queue ends a run with SIGTERM. Leaving by an exception stops workers and tidies up.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    status = cli.main()
    gc.freeze()  # or Python would spend a tenth of a second on garbage as it exits
    return status


if __name__ == "__main__":
    sys.exit(main())
