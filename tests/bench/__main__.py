"""The command line of ./dev bench."""

import argparse
import signal
import sys
from pathlib import Path

import footprint
import peers
import wide
from processes import Failure
from workspace import BUILD

PARTS = {"peers": peers, "footprint": footprint, "wide": wide}


def parse(arguments):
    parser = argparse.ArgumentParser(prog="./dev bench")
    commands = parser.add_subparsers(dest="part")
    for name, part in PARTS.items():
        command = commands.add_parser(name, help=part.__doc__, description=part.__doc__)
        command.add_argument(
            "--bin", type=lambda folder: Path(folder).resolve(), default=BUILD / "bin",
            metavar="DIR", help="measure the programs in this folder, and build nothing",
        )
        part.add_options(command)
    is_named = arguments and arguments[0] in (*PARTS, "-h", "--help")
    return parser.parse_args(arguments if is_named else ["peers", *arguments])


# Ends by an exception, so that the servers are stopped too.
signal.signal(signal.SIGTERM, signal.default_int_handler)
options = parse(sys.argv[1:])
try:
    PARTS[options.part].main(options)
except Failure as failure:
    sys.exit(str(failure))
except KeyboardInterrupt:
    sys.exit(130)
