"""Started by Countersign: `run.py serve PATH` or `run.py inspect PATH`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent))
    if sys.argv[1] == "inspect":
        from countersign.manifest import print_manifest

        print_manifest(Path(sys.argv[2]))
    else:
        from countersign.worker import serve

        serve(Path(sys.argv[2]))
