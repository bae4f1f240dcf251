"""The `kiln` command."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from kiln import _engine


def main() -> NoReturn:
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    command = Path(_engine.prefix, "bin", "kiln")
    os.execv(command, [str(command), *sys.argv[1:]])


if __name__ == "__main__":
    main()
