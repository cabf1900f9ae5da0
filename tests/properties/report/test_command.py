"""Users' files of claims get the same verdicts from the command and from pytest."""

import json
import os
import re
import subprocess
import sys

import pytest
import z3

HEAD = """
import pytest, unittest
from hypothesis import strategies as st
from properties import at_most, claim, true
DIGIT = st.integers(0, 9)
"""


def run(folder, *arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, env=os.environ | environment
    )


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(HEAD * ("claim(" in text) + text, "utf-8")


def report(folder, *targets):
    ran = run(folder, "-m", "properties", "verify", "--json", *targets)
    assert ran.stdout, ran.stderr
    return json.loads(ran.stdout)["claims"]


def both(folder, *targets):
    """The command's verdicts, once pytest is seen to pass as many and fail as many."""
    claims = report(folder, "--jobs", "1", *targets)
    summary = run(folder, "-m", "pytest", "-q", *targets).stdout.splitlines()[-1]
    counts = {word: int(number) for number, word in re.findall(r"(\d+) (pass|fail|error)", summary)}
    holding = sum(claim["as_declared"] for claim in claims)
    assert (counts.pop("pass", 0), sum(counts.values())) == (holding, len(claims) - holding)
    return sorted(f"{claim['id']} {claim['verdict']}" for claim in claims)


def test_every_declared_claim_runs(tmp_path):
    text = """
for k in 5, 9:
    @claim(f"loop-{k}", x=DIGIT)
    def bound(x, k=k): return at_most(x, k)
for k in 5, 9:
    @claim(f"late-{k}", x=DIGIT)
    def bound(x): return at_most(x, k)
class TestBounds:
    @claim("method", x=DIGIT)
    def false(self, x): return at_most(x, 5)
    @claim("no-self", x=DIGIT)
    def plain(x): return at_most(x, 5)
    @staticmethod
    @claim("static", x=DIGIT)
    def static(x): return at_most(x, 9)
    @classmethod
    @claim("of-class", x=DIGIT)
    def of_class(cls, x): return at_most(x, 5)
class Other:
    most = 5
    @claim("other-class", x=DIGIT)
    def false(self, x): return at_most(x, self.most)
class Base:
    @claim("inherited", x=DIGIT)
    def bound(self, x): return at_most(x, self.most)
class TestFive(Base):
    def setup_method(self): self.most = 5
class TestNine(Base):
    most = 9
class TestNotCollected:
    __test__ = False
    @claim("switched-off")
    def false(self): return at_most(1, 0)
class Unit(unittest.TestCase):
    @claim("unit")
    def test_false(self): return at_most(1, 0)
claim("unnamed")(lambda: at_most(1, 0))
@pytest.mark.xfail
@claim("marked")
def marked(): return at_most(1, 0)
"""
    write(tmp_path, {"mine.py": text})
    refuted = "inherited loop-5 method no-self of-class other-class switched-off unit unnamed"
    expected = [f"{name} refuted" for name in refuted.split()]
    expected += [f"{name} holds" for name in ("inherited", "late-9", "loop-9", "static")]
    assert both(tmp_path, "mine.py") == sorted(
        [*expected, "late-5 inconclusive", "marked inconclusive"]
    )


USES_K = """
@claim("{0}", x=DIGIT)
def bound(x):
    from {1}helper import K as again
    return at_most(x, max(K, again))
from {1}helper import K
"""


@pytest.mark.parametrize("targets", [["."], ["a/mine.py", "b/mine.py", "package/mine.py"]])
def test_each_file_gets_its_own_neighbours(tmp_path, targets):
    files = {"a/helper.py": "K = 9", "b/helper.py": "K = 5", "package/helper.py": "K = 5"}
    files |= {f"{name}/mine.py": USES_K.format(name, "") for name in "ab"}
    files |= {"package/__init__.py": "", "package/mine.py": USES_K.format("package", ".")}
    write(tmp_path, files | {"script.py": "raise SystemExit"})
    assert both(tmp_path, *targets) == ["a holds", "b refuted", "package refuted"]


def test_another_files_constants_do_not_change_a_verdict(tmp_path):
    mine = (
        "@claim('c', x=st.integers(0, 10**6), tries=900)\ndef c(x): return true(str(x) != '23763')"
    )
    write(tmp_path, {"a.py": "K = 23763\nclaim('k')(lambda: true(K))", "b.py": mine})
    assert both(tmp_path, "a.py", "b.py") == ["c holds", "k holds"]
    write(tmp_path, {"b.py": mine + "\nK = 23763"})
    assert both(tmp_path, "b.py") == ["c refuted"]


def test_snippets_replay_draws_and_the_files_own_objects(tmp_path):
    text = """
import enum, random
from reference import Distribution, Objective, PTam, Rollouts, sample
Side = enum.Enum("Side", "heads tails")
def vote(z): return sum(z) > 2
@claim("data", data=st.data())
def data(data): return at_most(data.draw(DIGIT) + data.draw(DIGIT), 12)
@claim("enum", side=st.sampled_from(Side))
def sides(side): return true(side is not Side.tails)
@claim("global", x=DIGIT)
def lucky(x): return true(random.random() < 0.7)
@claim("workers", cases=[{"f": Objective(Distribution.uniform([0, 1]), 40, vote)}])
def workers(f): return at_most(len(sample(PTam(0.1), f, 60, rng=0, n_jobs=2)), 5)
"""
    write(tmp_path, {"mine.py": text})
    claims = report(tmp_path, "mine.py")
    assert claims[0]["witness"]["arguments"] == {"data": "Drawn([4, 9])"}
    for claim in claims:
        error = run(tmp_path.parent, "-c", claim["witness"]["snippet"]).stderr
        assert f"AssertionError: {claim['id']} is false" in error


def test_a_claim_that_ends_its_process_is_inconclusive(tmp_path):
    write(
        tmp_path,
        {"a.py": "import os\nclaim('a')(lambda: os._exit(0))\nclaim('b')(lambda: true(1))"},
    )
    assert [c["verdict"] for c in report(tmp_path, "a.py", "--jobs", "1")] == [
        "inconclusive",
        "holds",
    ]


def test_a_projects_pytest_options_hide_no_claim(tmp_path):
    files = {"pytest.ini": "[pytest]\naddopts = -k nothing", "a.py": "claim('a')(lambda: true(0))"}
    write(tmp_path, files)
    assert [claim["verdict"] for claim in report(tmp_path, "a.py")] == ["refuted"]


def test_two_claims_may_not_share_an_id(tmp_path):
    write(tmp_path, {"a.py": "for k in 0, 1: claim('a')(lambda k=k: true(k))"})
    for command in ["properties", "verify"], ["pytest"]:
        ran = run(tmp_path, "-m", *command, "a.py")
        assert (ran.returncode, "two claims have the id 'a'" in ran.stdout + ran.stderr) == (
            2,
            True,
        )


def test_text_that_the_terminal_cannot_encode(tmp_path):
    write(tmp_path, {"a.py": "@claim('a')\ndef a():\n    '''1 ≤ 0'''\n    return true(0)"})
    ran = run(tmp_path, "-m", "properties", "verify", "a.py", PYTHONIOENCODING="cp1252")
    assert "1 \\u2264 0" in ran.stdout


def test_an_unrelated_project_is_left_alone(tmp_path):
    write(tmp_path, {"properties.py": "x = 1", "test_a.py": "def test_a(): import properties"})
    assert "1 passed" in run(tmp_path, "-m", "pytest").stdout


def test_a_folder_loses_no_file_of_claims(tmp_path):
    false = "\n{}claim('{}')(lambda: P.true(0))"
    files = {
        "marked.py": "\ufefffrom properties import claim, true\nclaim ('marked')(lambda: true(0))",
        "package/__init__.py": "import properties as P" + false.format("P.", "package"),
        "common.py": "from properties import claim, true",
        "star.py": "from common import *\nclaim ('star')(lambda: true(0))",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    assert both(tmp_path, ".") == ["marked refuted", "package refuted", "star refuted"]


def test_examples_and_variables_that_change(tmp_path):
    text = """
from hypothesis import example
@claim("example", x=DIGIT)
@example(x=10)
def with_example(x): return at_most(x, 10)
settings = {}
for k in 5, 9:
    settings["k"] = k
    claim(f"dict-{k}", x=DIGIT)(lambda x: at_most(x, settings["k"]))
    claim(f"filter-{k}", x=DIGIT.filter(lambda x: x >= k - 1))(lambda x: at_most(8, x))
"""
    write(tmp_path, {"mine.py": text})
    late = ["dict-5 inconclusive", "dict-9 holds", "example holds", "filter-5 inconclusive"]
    assert both(tmp_path, "mine.py") == [*late, "filter-9 holds"]


def test_a_table_that_a_stop_left_half_filled_refutes_nothing(tmp_path):
    source = """
from itertools import product
from properties import equal, strategies
T = {}
@claim("c", n=strategies.sizes())
def c(n):
    if n not in T:
        T[n] = []
        for z in product((0, 1), repeat=n):
            T[n].append(1)
    return equal(len(T[n]), 2**n)
"""
    write(tmp_path, {"a.py": source})
    (found,) = json.loads(run(tmp_path, "-m", "properties", "verify", "a.py", "--json").stdout)[
        "claims"
    ]
    assert found["verdict"] == "holds" or "half filled" in found["reason"]


def test_each_step_is_written_for_another_solver(tmp_path):
    source = """
from properties import strategies
@claim("bernoulli", p=strategies.probabilities(), k=strategies.sizes())
def c(p, k): return at_most(1 - k * p, (1 - p) ** k)
"""
    write(tmp_path, {"a.py": source})
    run(tmp_path, "-m", "properties", "verify", "a.py", "theorem-16-learnable", "--smtlib", "steps")
    index = json.loads((tmp_path / "steps/index.json").read_text())
    files = [step["file"] for proof in index for step in proof["steps"] if step["rule"] == "solver"]
    assert sorted(files) == sorted(path.name for path in tmp_path.glob("steps/*.smt2"))
    assert [{"solver", "induction"} <= {step["rule"] for step in x["steps"]} for x in index] == [
        True
    ] * 2
    for name in files:
        solver = z3.Solver()
        solver.from_file(str(tmp_path / "steps" / name))
        assert solver.check() == z3.unsat


PAIRS = """
from properties import strategies
def second_term(p, k):
    return k * (k - 1) * p**2 / 2
@claim("theorem-15", p=strategies.probabilities(), k=strategies.sizes(0))
def test_pairs(p, k):
    return at_most(0, second_term(p, k + 1))
"""


def test_a_proof_says_which_arguments_are_whole_and_the_source_has_its_helpers(tmp_path):
    write(tmp_path, {"pairs.py": PAIRS})
    shown = run(tmp_path, "-m", "properties", "show", "pairs.py::theorem-15").stdout
    assert "k is a whole number" in shown
    assert "p is a whole number" not in shown
    assert "def second_term" in shown


def test_a_caveat_stands_beside_its_own_claim_alone(tmp_path):
    hedged = '@claim("hedged", caveat="if <b>small", n=DIGIT)\ndef f(n): return true(n < 10)'
    write(tmp_path, {"pairs.py": PAIRS + hedged})
    ran = run(tmp_path, "-m", "properties", "verify", "theorem-15", "pairs.py", "--html", "r.html")
    rows = [line.split("holds")[1].strip() for line in ran.stdout.splitlines()[:3]]
    assert rows == ["proved, once repaired", "proved", "proved, if <b>small"]
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<dd>k is a whole number" in page
    assert "proved, if &lt;b&gt;small" in page


def test_a_repaired_theorem_links_to_its_erratum(tmp_path):
    ids = "theorem-15", "theorem-15-as-printed"
    run(tmp_path, "-m", "properties", "verify", *ids, "--html", "r.html")
    link = '<dt>See<dd><a href="#theorem-15-as-printed">theorem-15-as-printed</a>: false as printed'
    assert link in (tmp_path / "r.html").read_text("utf-8")


def test_the_summary_counts_the_failures(tmp_path):
    write(tmp_path, {"c.py": 'claim("c", n=DIGIT)(lambda n: at_most(n, 5))'})
    ran = run(tmp_path, "-m", "properties", "verify", "lemma-25", "c.py")
    assert ran.stdout.endswith("FAILED 1 of 2: 1 holds (1 proved), 1 refuted. Seed 0.\n")
