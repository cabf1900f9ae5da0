"""Each proof as SMT-LIB files, for another solver to confirm."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from properties.framework.results import ClaimResult


def write_obligations(results: Sequence[ClaimResult], folder: Path) -> None:
    """A file for each step that the solver made, and `index.json` with every step."""
    folder.mkdir(exist_ok=True)
    index = []
    for place, result in enumerate(results, 1):
        for proof in (proof for proof in result.proofs if proof.steps):
            steps = [asdict(step) for step in proof.steps]
            for step in steps:
                text = step.pop("smtlib")
                step["file"] = text and f"{place:02}-{result.id[:60]}-{step['number']:03}.smt2"
                if text:
                    (folder / step["file"]).write_text(text)
            index.append(
                {
                    "id": result.id,
                    "statement": result.statement,
                    "formulas": proof.formulas,
                    "premises": proof.premises,
                    "assumptions": proof.assumptions,
                    "steps": steps,
                }
            )
    (folder / "index.json").write_text(json.dumps(index, indent=2))
