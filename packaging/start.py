"""Sets up whatever is missing, then opens Veredas or runs its tests. It needs only Python 3.11.

python3 packaging/start.py demo        open the window on the sample corpus
python3 packaging/start.py test ...    run the tests; further arguments go to pytest
python3 packaging/start.py bundle ...  build the desktop bundle; --kit adds what an offline computer needs
python3 packaging/start.py setup       only install what the tests need
python3 packaging/start.py ...         any other arguments go to the `veredas` command
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Veredas needs Python 3.11 or newer. Run this script with one.")

import tomllib

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCK = ROOT / "requirements.lock"
INSTALLERS = {
    "apt": ["apt-get", "install", "-y", "--no-install-recommends"],
    "dnf": ["dnf", "install", "-y"],
    "pacman": ["pacman", "-S", "--needed", "--noconfirm"],
    "brew": ["brew", "install"],
}


def tell(text: str) -> None:
    print(f"==> {text}", file=sys.stderr, flush=True)


def succeeds(*command: str | Path) -> bool:
    """Standard output is kept for the command that this script ends in."""
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    return subprocess.run(command, stdout=sys.stderr, env=environment, check=False).returncode == 0


def output_of(*command: str) -> str:
    if not shutil.which(command[0]):
        return ""
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stdout


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_from_the_system(for_tests: bool) -> dict[str, dict[str, str]]:
    """Each missing part, with its packages under each package manager."""
    packages = tomllib.loads((ROOT / "resources" / "system-packages.toml").read_text("utf-8"))
    on_linux = sys.platform == "linux"
    present = {
        "tesseract": {"por", "osd"} <= set(output_of("tesseract", "--list-langs").split()),
        "fonts": not on_linux or any(Path("/usr/share/fonts").rglob("*.ttf")),
        "venv": PYTHON.exists() or bool(output_of(sys.executable, "-m", "ensurepip", "--version")),
        "softhsm": not for_tests or bool(shutil.which("softhsm2-util")),
        "poppler": not for_tests or bool(shutil.which("pdfsig")),
        "libreoffice": not for_tests or has_libreoffice_writer(),
    }
    missing = {name: packages["programs"][name] for name, found in present.items() if not found}
    return missing | {name: entry for name, entry in packages["qt"].items() if on_linux and not loads(name)}


def has_libreoffice_writer() -> bool:
    program = shutil.which("soffice")
    if program is None or sys.platform != "linux":
        return program is not None
    return any(Path(program).resolve().parent.glob("libswlo.so")) or "/snap/" in program


def install_system_packages(missing: dict[str, dict[str, str]]) -> None:
    """Without the means to install them, says what is missing and goes on: much works regardless."""
    manager = next((name for name, command in INSTALLERS.items() if shutil.which(command[0])), "")
    names = sorted({package for entry in missing.values() for package in entry.get(manager, "").split()})
    if not names:
        tell(
            f"Missing, with no package manager here to install it: {', '.join(missing)}. See docs/install.md."
        )
        return
    as_root = [] if manager == "brew" or os.geteuid() == 0 else ["sudo"]
    command = [*as_root, *INSTALLERS[manager], *names]
    tell(f"Installing system packages: {' '.join(names)}")
    can_install = not as_root or shutil.which("sudo")
    if can_install and manager == "apt":
        succeeds(*as_root, "apt-get", "update", "-qq")
    if not (can_install and succeeds(*command)):
        tell(f"They could not be installed. Ask an administrator to run: {' '.join(command)}")


def install_environment() -> None:
    stamp = ENVIRONMENT / "installed-from"
    wanted = hashlib.sha256(
        LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    ).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    tell(f"Installing the Python packages of {LOCK.name} into {ENVIRONMENT} (about 1 GB, once)")
    pip = (PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--no-deps")
    usable = PYTHON.exists() and bool(output_of(str(PYTHON), "-m", "pip", "--version"))
    installed = (
        (usable or succeeds(sys.executable, "-m", "venv", "--clear", ENVIRONMENT))
        and succeeds(*pip, "--quiet", "--require-hashes", "-r", LOCK)
        and succeeds(*pip, "--quiet", "--no-build-isolation", "--editable", ROOT)
    )
    if not installed:
        sys.exit(
            "The Python packages could not be installed; the lines above say why. Run this again to go on."
        )
    stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    command = arguments[0] if arguments else ""
    if missing := missing_from_the_system(for_tests=command in ("test", "setup")):
        install_system_packages(missing)
    install_environment()
    if command == "setup":
        return 0
    if command == "test":
        os.chdir(ROOT)
    tools = {"test": ["-m", "pytest", "-n", "auto"], "bundle": [str(ROOT / "packaging" / "bundle")]}
    rest = [*tools[command], *arguments[1:]] if command in tools else ["-m", "veredas_desktop", *arguments]
    program = [str(PYTHON), *rest]
    if os.name != "nt":
        os.execv(PYTHON, program)
    return subprocess.run(program, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
