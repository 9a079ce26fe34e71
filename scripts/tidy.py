"""Runs clang-tidy on the given sources, skipping those that passed with the same content."""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "countersign-tidy"
PROJECT_INCLUDE = re.compile(r'^#include "(.+\.h)"', re.MULTILINE)
# clang cannot read the header that GCC precompiled.
PRECOMPILED_HEADER = re.compile(r" -Winvalid-pch -include (\"[^\"]+\"|\S+)")


@functools.cache
def content_digest(path: Path) -> str:
    """Covers the file and every project header that it reaches."""
    text = path.read_text(encoding="utf-8")
    included = (content_digest(ROOT / name) for name in PROJECT_INCLUDE.findall(text))
    return hashlib.sha256("".join([text, *included]).encode()).hexdigest()


def compiler_flags(command: str) -> list[str]:
    words = shlex.split(PRECOMPILED_HEADER.sub("", command))
    return [*words[1:words.index("-o")], "-Wno-unknown-warning-option"]


def passes(source: Path, flags: list[str], tool_version: str) -> bool:
    inputs = [tool_version, content_digest(ROOT / ".clang-tidy"), content_digest(source), *flags]
    key = " ".join(inputs).replace(str(ROOT), "")
    stamp = CACHE / hashlib.sha256(key.encode()).hexdigest()
    if stamp.exists():
        return True
    run = subprocess.run([TIDY, "--quiet", source, "--", *flags], capture_output=True, text=True)
    if run.returncode != 0:
        print(run.stdout or run.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main(build: Path, sources: list[Path]) -> int:
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    flags = {Path(entry["file"]).resolve(): compiler_flags(entry["command"]) for entry in entries}
    version = subprocess.check_output([TIDY, "--version"], text=True).splitlines()[0]
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda source: passes(source, flags[source], version), sources))
    print(f"clang-tidy: {results.count(True)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), [Path(name).resolve() for name in sys.argv[2:]]))
