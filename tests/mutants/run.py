"""Plant each fault in a copy of the source, and run the claims of its areas on that copy.

Only a refuted claim catches a fault: a crash or a timeout does not count. Apart from that, it
lists the proofs that the fault breaks with the search switched off.
Usage: run.py [--proofs] [PART OF A FAULT'S NAME]
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from faults import BREAK_A_PROOF, FAULTS
from joblib import Parallel, delayed

from properties.framework import loading

ROOT = Path(__file__).resolve().parents[2]

# The slow parts (scopes, proofs and shrinking) are left out unless a claim has nothing else.
SEARCH = """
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
PROOFS = """
from properties.framework import loading, proving
proving._EFFORT //= 10  # ample for each true step, and a false one is given up sooner
for name, claim in loading.built_in().items():
    if claim.proof and proving.prove_claim(claim, None).obstacle:
        print(name, flush=True)
"""


def printed_by(probe, areas, folder):
    try:
        command = [sys.executable, "-c", probe, *areas]
        output = subprocess.run(command, cwd=folder, capture_output=True, timeout=120).stdout
    except subprocess.TimeoutExpired as stopped:  # a fault may make a loop endless
        output = stopped.stdout or b""
    return output.decode().split()


def effects(name, file, old, new, areas):
    """The claims that the search refutes, and those whose proofs break."""
    with tempfile.TemporaryDirectory() as folder:
        for package in "exact", "reference", "properties":
            shutil.copytree(
                ROOT / package, Path(folder, package), ignore=shutil.ignore_patterns("*.pyc")
            )
        text = Path(folder, file).read_text()
        if text.count(old) != 1:
            sys.exit(f"{name}: {old!r} must occur once in {file}; got {text.count(old)} times")
        Path(folder, file).write_text(text.replace(old, new))
        refuted = [] if only_proofs else printed_by(SEARCH, areas, folder)
        return refuted, printed_by(PROOFS, [], folder) if file.startswith(
            "reference/tampering"
        ) else []


only_proofs, part = "--proofs" in sys.argv, "".join(x for x in sys.argv[1:] if x != "--proofs")
chosen = [f for f in FAULTS if part in f[0] and (f[0] in BREAK_A_PROOF or not only_proofs)]
if broken := printed_by(PROOFS, [], ROOT):
    sys.exit(f"With no fault, these proofs break: {broken}")
results = Parallel(-1, prefer="threads", return_as="generator")(
    delayed(effects)(*f) for f in chosen
)
useful, survivors, unnoticed = set(), 0, 0
for (name, *_), (refuted, broken) in zip(chosen, results, strict=True):
    if not only_proofs:
        print(f"{name:36} {', '.join(refuted) or 'SURVIVED'}", flush=True)
        survivors += not refuted
    if broken or name in BREAK_A_PROOF:
        print(f"{name:36} breaks the proof of {', '.join(broken) or 'NOTHING'}", flush=True)
        unnoticed += not broken
    useful.update(refuted)
in_rules = sum(name in BREAK_A_PROOF for name, *_ in chosen)
print(f"\n{in_rules - unnoticed} of {in_rules} faults in the theorems' rules break a proof.")
if not only_proofs:
    idle = [name for name, c in loading.built_in().items() if name not in useful and not c.erratum]
    print(f"{len(chosen) - survivors} of {len(chosen)} faults caught by the search.")
    print(f"Claims that caught none: {', '.join(idle)}")
sys.exit(bool(survivors or unnoticed))
