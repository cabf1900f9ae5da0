"""Plant each fault in a copy of the source, and run the claims of its areas on that copy.

Only a refuted claim catches a fault: a crash or a timeout does not count.
Usage: run.py [PART OF A FAULT'S NAME]
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from faults import FAULTS
from joblib import Parallel, delayed

from properties.framework import loading

ROOT = Path(__file__).resolve().parents[2]

# The slow parts (scopes, proofs and shrinking) are left out unless a claim has nothing else.
PROBE = """
import dataclasses, os, sys
from properties.framework import loading, runner
assert loading.__file__.startswith(os.getcwd())
for area in sys.argv[1:]:
    for name, claim in loading.area(area).items():
        scopes = None if claim.strategies or not claim.exhaustive else claim.exhaustive[:1]
        quick = dataclasses.replace(claim, exhaustive=scopes, proof=None)
        if runner.verify(quick, shrink=False, effort=1).verdict == "refuted":
            print(name, flush=True)
"""


def catchers(name, file, old, new, areas):
    with tempfile.TemporaryDirectory() as folder:
        for package in "exact", "reference", "properties":
            shutil.copytree(
                ROOT / package, Path(folder, package), ignore=shutil.ignore_patterns("*.pyc")
            )
        text = Path(folder, file).read_text()
        if text.count(old) != 1:
            sys.exit(f"{name}: {old!r} must occur once in {file}; got {text.count(old)} times")
        Path(folder, file).write_text(text.replace(old, new))
        try:
            command = [sys.executable, "-c", PROBE, *areas]
            output = subprocess.run(command, cwd=folder, capture_output=True, timeout=120).stdout
        except subprocess.TimeoutExpired as stopped:  # a fault may make a loop endless
            output = stopped.stdout or b""
    return output.decode().split()


chosen = [fault for fault in FAULTS if "".join(sys.argv[1:]) in fault[0]]
results = Parallel(-1, prefer="threads", return_as="generator")(
    delayed(catchers)(*f) for f in chosen
)
useful, survivors = set(), 0
for (name, *_), caught in zip(chosen, results, strict=True):
    print(f"{name:30} {', '.join(caught) or 'SURVIVED'}", flush=True)
    useful.update(caught)
    survivors += not caught
idle = [
    name for name, claim in loading.built_in().items() if name not in useful and not claim.erratum
]
print(f"\n{len(chosen) - survivors} of {len(chosen)} faults caught.")
print(f"Claims that caught none: {', '.join(idle)}")
sys.exit(bool(survivors))
