"""The `vote` command."""

import signal
import sys

from . import _native


def main() -> int:
    # The program handles Ctrl-C as it does when it stands alone.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_program(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
