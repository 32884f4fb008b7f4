"""Run as `python packaging/sample_corpus [FOLDER] [--key FILE]`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # Python puts this folder on the path, but the package is found from its parent.
    sys.path[0] = str(Path(__file__).resolve().parents[1])

    from sample_corpus.build import main

    main()
