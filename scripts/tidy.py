"""Runs clang-tidy on the given sources, skipping those that passed with the same content.

Nearly all of its time goes into Qt's and the standard library's headers, so sources are checked in
batches that include those only once.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "countersign-tidy"
BATCH_SIZE = 24
INCLUDE = re.compile(r'^#include ["<](.+\.h)[">]', re.MULTILINE)
UNIT_MEMBER = re.compile(r'^#include "(.+)"', re.MULTILINE)
# clang cannot read the header that GCC precompiled.
PRECOMPILED_HEADER = re.compile(r" -Winvalid-pch -include (\"[^\"]+\"|\S+)")
DEFINITION = re.compile(
    r"^(?:(?:class|struct|enum class|using) ([\w:]+)|\w[^(=\n]*?[ *&](\w+)(?:\(|\[| =|\{))",
    re.MULTILINE,
)


@dataclass
class Batch:
    flags: list[str]
    sources: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


@functools.cache
def content_digest(path: Path) -> str:
    """Covers the file and every project header that it reaches."""
    text = path.read_text(encoding="utf-8")
    folders = (ROOT, ROOT / "extensions/api", path.parent)
    headers = [folder / name for name in INCLUDE.findall(text) for folder in folders]
    included = (content_digest(header) for header in headers if header.is_file())
    return hashlib.sha256("".join([text, *included]).encode()).hexdigest()


@functools.cache
def tool_version() -> str:
    return subprocess.check_output([TIDY, "--version"], text=True).splitlines()[0]


def stamp_of(source: Path, flags: list[str]) -> Path:
    inputs = [tool_version(), content_digest(ROOT / ".clang-tidy"), content_digest(source), *flags]
    return CACHE / hashlib.sha256(" ".join(inputs).replace(str(ROOT), "").encode()).hexdigest()


def compiler_flags(command: str) -> list[str]:
    words = shlex.split(PRECOMPILED_HEADER.sub("", command))
    return [*words[1:words.index("-o")], "-w"]  # The build itself reports warnings.


def sources_in(compiled: Path) -> list[Path]:
    """The build compiles each folder through one file that includes its sources."""
    if compiled.parent.name != "units":
        return [compiled]
    return [ROOT / name for name in UNIT_MEMBER.findall(compiled.read_text("utf-8"))]


def batches_of(sources: list[Path], flags: dict[Path, list[str]]) -> list[Batch]:
    """Sources that define one name each for themselves cannot share a batch."""
    batches: list[Batch] = []
    for source in sources:
        definitions = DEFINITION.findall(source.read_text(encoding="utf-8"))
        names = {(kind or other).split("::")[-1] for kind, other in definitions}
        fitting = (
            batch
            for batch in batches
            if batch.flags == flags[source]
            and len(batch.sources) < BATCH_SIZE
            and batch.names.isdisjoint(names)
        )
        chosen = next(fitting, None)
        if chosen is None:
            batches.append(chosen := Batch(flags[source]))
        chosen.sources.append(source)
        chosen.names |= names
    return sorted(batches, key=lambda batch: -len(batch.sources))


def passes(sources: list[Path], flags: list[str]) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{source}"\n' for source in sources)
        unit.flush()
        command = [TIDY, "--quiet", f"--config-file={ROOT}/.clang-tidy", unit.name, "--", *flags]
        run = subprocess.run(command, capture_output=True, text=True)
    if "clang-diagnostic-error" in run.stdout and len(sources) > 1:
        # They may only clash with each other.
        half = len(sources) // 2
        return all([passes(sources[:half], flags), passes(sources[half:], flags)])
    if run.returncode != 0:
        print(run.stdout or run.stderr, flush=True)
        return False
    for source in sources:
        stamp_of(source, flags).touch()
    return True


def main(build: Path, sources: list[Path]) -> int:
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    flags = {
        source: compiler_flags(entry["command"])
        for entry in entries
        for source in sources_in(Path(entry["file"]).resolve())
    }
    CACHE.mkdir(parents=True, exist_ok=True)
    stale = [source for source in sorted(sources) if not stamp_of(source, flags[source]).exists()]
    print(f"clang-tidy: {len(stale)} of {len(sources)} files have changed", flush=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda b: passes(b.sources, b.flags), batches_of(stale, flags)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), [Path(name).resolve() for name in sys.argv[2:]]))
