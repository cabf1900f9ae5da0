import doctest
import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

import properties
import reference
from properties import strategies

ROOT = Path(__file__).parents[1]
PUBLIC = {
    name: getattr(package, name) for package in (reference, properties) for name in package.__all__
}


def run(*arguments, cwd=ROOT):
    ran = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


PAGES = [p for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if ">>>" in p.read_text()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_examples(page):
    failed, tried = doctest.testfile(str(page), module_relative=False, optionflags=doctest.ELLIPSIS)
    assert (failed, tried > 0) == (0, True)


def test_docstrings():
    """Their examples follow `from reference import *` and `from properties import *`."""
    files = [
        path
        for package in ("exact", "reference", "properties")
        for path in (ROOT / package).rglob("*.py")
        if path.stem != "__main__"
    ]
    names = (".".join(path.relative_to(ROOT).with_suffix("").parts) for path in files)
    modules = (importlib.import_module(name.removesuffix(".__init__")) for name in names)
    results = [doctest.testmod(module, extraglobs=PUBLIC) for module in modules]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 10


def test_each_public_name_has_an_example():
    names = PUBLIC | {name: getattr(strategies, name) for name in strategies.__all__}
    del names["strategies"]
    assert [name for name, value in names.items() if ">>>" not in (value.__doc__ or "")] == []


def test_the_map_is_current():
    assert run("docs/make_map.py") == (ROOT / "docs/map.md").read_text()


def test_von_neumann():
    assert run("examples/von_neumann.py").count("p-Tam 0.526") == 2


def test_digits():
    curves = re.findall(r"^(?:tree|forest|linear) +(.*)", run("examples/digits.py"), re.MULTILINE)
    tree, forest, linear = ([float(risk) for risk in curve.split()] for curve in curves)
    assert len(linear) == 11
    assert tree[2] > forest[2] > linear[2] > 0


def test_breast_cancer():
    text = run("examples/breast_cancer.py", "60")
    attacked, predicted = (
        [tuple(map(float, ends)) for ends in re.findall(name + r".*\[(.*), (.*)\]", text)]
        for name in ("attacked error", "Theorem 6")
    )
    assert len(attacked) == 3
    assert all(a[0] < b[1] and b[0] < a[1] for a, b in zip(attacked, predicted, strict=True))


def test_pictures(tmp_path):
    run("examples/pictures.py", str(tmp_path), "21")
    assert [path.read_bytes()[1:4] for path in tmp_path.iterdir()] == [b"PNG"] * 3


def test_a_users_code_passes_strict_mypy(tmp_path):
    (tmp_path / "user.py").write_text("""
from fractions import Fraction
from properties import Check, at_most, claim, strategies
from reference import Distribution, Objective, PTam, Tampering, analyze, optimal, sample
from reference import MonotoneConjunction, ProductBits, exact_in_ball_risk

f = Objective(Distribution({0: "1/2", 1: Fraction(1, 2)}), 3, lambda z: sum(z) >= 2)
print(sample(optimal(Tampering(0.1), f).attack, f, size=3, rng=0).shape, f.mean)
h = MonotoneConjunction([0])
print(exact_in_ball_risk(h, h, ProductBits(["1/2"] * 3), radius=1))

@claim("mine", f=strategies.objectives())
def mine(f: Objective) -> Check:
    return at_most(f.mean, analyze(PTam("1/4"), f).mean)
""")
    assert "Success" in run("-m", "mypy", "--strict", "user.py", cwd=tmp_path)
