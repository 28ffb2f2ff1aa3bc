"""The `lincore` command."""

import io
import sys
from collections.abc import Sequence

MISTAKE = 2
DOES_NOT_APPLY = 3
INTERRUPTED = 130  # what a shell reports after Ctrl-C


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows a pipe is in the local code page, which has no α
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # Imported as late as can be: `--help` ends in `parse`, and Ctrl-C during an import gets its one line too.
        from lincore.base import NotApplicable
        from lincore.commands.parser import parse

        options = parse(sys.argv[1:] if arguments is None else arguments)
        from lincore.commands.actions import run

        run(options)
    except (ValueError, OSError) as error:
        print(f"lincore: {' '.join(str(error).split())}", file=sys.stderr)
        return DOES_NOT_APPLY if isinstance(error, NotApplicable) else MISTAKE
    except KeyboardInterrupt:
        print("lincore: stopped by Ctrl-C.", file=sys.stderr)
        return INTERRUPTED
    return 0


if __name__ == "__main__":
    sys.exit(main())
