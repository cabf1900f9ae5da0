"""Have cvc5 confirm every step that z3 made. Usage: run.py FOLDER, as `--smtlib` wrote it."""

import json
import sys
from functools import cache
from pathlib import Path

import cvc5


@cache
def answer(text):
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("tlimit-per", "20000")
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "step")
    said = ""
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, symbols)
    return said.strip()


folder, asked, failed = Path(sys.argv[1]), 0, 0
theorems = json.loads((folder / "index.json").read_text())
for theorem in theorems:
    for step in theorem["steps"]:
        if step["file"]:
            asked += 1
            if (said := answer((folder / step["file"]).read_text())) != "unsat":
                failed += 1
                print(f"{step['file']} ({step['name']}): {said}", flush=True)
print(f"cvc5 confirmed {asked - failed} of {asked} steps, in {len(theorems)} proofs.")
sys.exit(bool(failed) or not asked)
