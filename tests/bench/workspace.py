"""What every part of the benchmark shares: options, scratch folders, and tables for output."""

import contextlib
import json
import tempfile
from pathlib import Path

from countersign import Home
from databases import ENGINES
from display import virtual_display

BUILD = Path(__file__).resolve().parents[2] / "build"


class Workspace(contextlib.ExitStack):
    """Stops and removes all that was started in it."""

    def __init__(self, options):
        super().__init__()
        self.options = options

    def new_folder(self):
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="countersign-bench-")))

    def new_database(self, engine):
        return self.enter_context(ENGINES[engine](self.new_folder()))

    def new_home(self, database):
        return Home(self.options.bin, self.new_folder(), database)

    def new_display(self):
        return self.enter_context(virtual_display(self.new_folder()))


def add_list(parser, name, choices, **options):
    parser.add_argument(name, nargs="+", choices=list(choices), default=list(choices), **options)


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_head(*titles):
    print()
    print_row(*titles)
    print("|---" * len(titles) + "|")


def output_file(name):
    (BUILD / "bench").mkdir(parents=True, exist_ok=True)
    return BUILD / "bench" / name


def save_json(name, figures):
    output_file(name).write_text(json.dumps(figures, indent=1) + "\n")
