"""The bundle's first code: it points the app at the programs and the model that travel with it."""

import os
import sys
from pathlib import Path

from veredas_desktop.__main__ import main

inside = Path(vars(sys)["_MEIPASS"])
os.environ["MONTY_BIN"] = str(inside / "programs" / ("monty.exe" if os.name == "nt" else "monty"))
if (inside / "tessdata").is_dir():
    os.environ["TESSDATA_PREFIX"] = str(inside / "tessdata")
    os.environ["PATH"] = os.pathsep.join(dict.fromkeys([str(inside / "programs"), *os.get_exec_path()]))
beside = Path(sys.executable).resolve().parents[3 if sys.platform == "darwin" else 1]
if (beside / "models").is_dir():
    os.environ.setdefault("VEREDAS_MODELS", str(beside / "models"))
main()
