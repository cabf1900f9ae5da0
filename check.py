"""Run tox from a virtual environment of its own, so that nothing need be installed first."""

import os
import subprocess
import sys
import venv
from pathlib import Path

root = Path(__file__).resolve().parent
home = root / ".tox" / "bootstrap"
python = home / ("Scripts" if os.name == "nt" else "bin") / "python"

if not (home / "ready").exists():
    venv.create(home, clear=True)  # without ensurepip, which Debian's Python lacks
    pip = [sys.executable, "-m", "pip", "--python", python]
    subprocess.run([*pip, "install", "--quiet", "tox>=4.22"], check=True)
    (home / "ready").touch()
sys.exit(subprocess.run([python, "-m", "tox", *sys.argv[1:]], cwd=root).returncode)
