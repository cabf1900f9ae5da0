from xml.etree import ElementTree

import pytest
import sympy

from properties.claims.main import PAPERS
from properties.framework import loading
from properties.report import typeset


def parsed(markup):
    return ElementTree.fromstring(f"<p>{markup.replace('<wbr>', '')}</p>")


def read_back(node):
    """As Python, with a product sign between any two factors."""
    parts = list(filter(None, map(read_back, node)))
    if node.tag in ("mfrac", "msup"):
        return f"(({parts[0]}){'/' if node.tag == 'mfrac' else '**'}({parts[1]}))"
    text = (node.text or "").replace("\N{MINUS SIGN}", "-")
    for part in parts:
        text += "*" * (text[-1:] not in "+-(" and part[0] not in "+-)") + part
    return text


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("p / (1 - p) (k^2 + k) n", "p / (1 - p) * (k**2 + k) * n"),
        ("p / (1 - p) k (k + 3) / 2 n", "p / (1 - p) * k * (k + 3) / 2 * n"),
        ("p / ((1 - p)^2 (2 - p)^(k - 1))", "p / ((1 - p)**2 * (2 - p)**(k - 1))"),
        ("npk (2 - p) + 2np / (2 - p)^k", "n*p*k*(2 - p) + 2*n*p / (2 - p)**k"),
        ("(1 - 2^-l) / 2", "(1 - 2**-l) / 2"),
        ("(a + b) (c + d) / (a + b) - 1", "c + d - 1"),
    ],
)
def test_a_formula_keeps_its_meaning(written, meant):
    assert sympy.simplify(f"{read_back(parsed(typeset.formula(written)))} - ({meant})") == 0


def test_each_built_in_statement_keeps_its_letters_and_digits():
    for claim in loading.built_in().values():
        shown = "".join(parsed(typeset.prose(claim.statement)).itertext())
        for name, letter in typeset._LETTERS.items():
            shown = shown.replace(letter, name)
        assert list(filter(str.isalnum, shown)) == list(filter(str.isalnum, claim.statement))


@pytest.mark.parametrize("text", ["<b>&x</b> ^ / _ ((", "a ^ -", "`<i>` ] ) / 2", ""])
def test_any_text_is_safe(text):
    for markup in typeset.formula(text), typeset.prose(text):
        assert not {"b", "i"} & {node.tag for node in parsed(markup).iter()}


def test_each_headline_is_a_claim():
    assert {line.id for lines in PAPERS.values() for line in lines} <= set(loading.built_in())
