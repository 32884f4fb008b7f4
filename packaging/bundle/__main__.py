"""python packaging/bundle [--kit] [--into FOLDER]"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from bundle.freezing import ROOT, freeze
from bundle.kit import fill_kit

parser = argparse.ArgumentParser(description="Builds the bundle for this system.")
parser.add_argument("--kit", action="store_true", help="add the embedded model and the sandbox's image")
parser.add_argument("--into", type=Path, default=ROOT / "dist" / "veredas", metavar="FOLDER")
options = parser.parse_args()
folder = options.into.absolute()
freeze(folder)
fill_kit(folder, offline=options.kit)
print(folder)
