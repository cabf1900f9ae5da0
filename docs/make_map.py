"""Print map.md, from the claims' declarations and the reference's docstrings."""

import inspect
import re
from collections import defaultdict

import reference
from properties.framework import loading

CITATION = re.compile(r"((?:JMLR )?Definition|Construction)s? (\d+(?:(?:, | and | to )\d+)*)")
PLUMBING = {"Distribution", "Objective", "Table", "Variation"}


def code_used(function, seen):
    """The reference's public names that a claim reaches, through its helpers too."""
    seen.add(function)
    codes, values = [function.__code__], [cell.cell_contents for cell in function.__closure__ or ()]
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
        values += [function.__globals__.get(name) for name in code.co_names]
    for value in map(inspect.unwrap, filter(callable, values)):
        name = getattr(value, "__name__", "")
        if getattr(reference, name, None) is value and name not in PLUMBING:
            yield name
        elif inspect.isfunction(value) and "claims" in value.__module__ and value not in seen:
            yield from code_used(value, seen)


def cell(names):
    return ", ".join(f"`{name}`" for name in sorted(set(names)))


cited = defaultdict(list)
for name in reference.__all__:
    value = getattr(reference, name)
    members = [(f"{name}.{m}", v) for m, v in vars(value).items() if not m.startswith("_")]
    for label, member in [(name, value), *members]:
        for kind, numbers in CITATION.findall(" ".join((member.__doc__ or "").split())):
            for number in re.findall(r"\d+", numbers):
                cited[kind, int(number)].append(label)

print("# Map\n\n`docs/make_map.py` makes this page from the code, and a test keeps it current.\n")
print("No finite check exists for running times (the efficiency parts of Theorems 6 and 13 and of")
print("Corollaries 7 and 8), for asymptotic rates, or for computational hardness itself. The")
print("reduction behind the hardness result is checked. Places marked JMLR are in the paper on")
print("robust learning. Of its results, Remarks 10 and 29 and Proposition 27's sample size give no")
print("constants, and so have no claim.\n")
print("## Definitions and constructions\n\n| In the paper | Code |\n|---|---|")
for (kind, number), names in sorted(cited.items()):
    print(f"| {kind} {number} | {cell(names)} |")
for area in loading.AREAS:
    print("\n## Claims:", area.replace("_", " "))
    print("\n| Where | Claim | Statement | Code |\n|---|---|---|---|")
    for claim in loading.area(area).values():
        code = cell(code_used(claim.body, set()))
        print(f"| {claim.where} | `{claim.id}` | {claim.statement} | {code} |")
