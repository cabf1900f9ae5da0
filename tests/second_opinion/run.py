"""Have cvc5 confirm every step that z3 made.

Usage: run.py FOLDER, where the folder is as `--smtlib` wrote it.
"""

import json
import sys
from contextlib import suppress
from functools import cache
from multiprocessing import Pool, TimeoutError
from pathlib import Path

import cvc5

LAST = 60


def solve(text):
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "step")
    said = ""
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, symbols)
    return said.strip()


@cache
def answer(text):
    """By cvc5's defaults, or else by its cylindrical coverings alone."""
    for option, seconds in ("", 3), ("(set-option :nl-ext none)", LAST), ("", LAST):
        with Pool(1) as pool, suppress(TimeoutError):  # its own limit does not stop all its work
            if (said := pool.apply_async(solve, [option + text]).get(seconds)) in ("sat", "unsat"):
                return said
    return "no answer"


def main(folder):
    theorems = json.loads(Path(folder, "index.json").read_text())
    steps = [step for theorem in theorems for step in theorem["steps"] if step["file"]]
    failed = 0
    for step in steps:
        if (said := answer(Path(folder, step["file"]).read_text())) != "unsat":
            failed += 1
            print(f"{step['file']} ({step['name']}): {said}", flush=True)
    print(f"cvc5 confirmed {len(steps) - failed} of {len(steps)} steps, in {len(theorems)} proofs.")
    return bool(failed) or not steps


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
