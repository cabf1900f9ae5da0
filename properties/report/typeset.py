"""Plain formulas as MathML, which browsers show with no script or font to fetch."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from html import escape
from itertools import groupby

_TOKEN = re.compile(
    r"`[^`]*`|\w*[^\W_](?:-[A-Za-z]{3,}|'s)+|\d+(?:[.,]\d+)*|[A-Za-z]+\d*'?|[<>!=]=|\*\*|\s+|."
)
_LETTERS = {
    name: unicodedata.lookup(f"GREEK SMALL LETTER {'epsilon' if name == 'eps' else name}")
    for name in ("alpha", "beta", "delta", "eps", "eta", "mu", "nu", "pi", "rho", "tau")
} | {"Omega": "\N{GREEK CAPITAL LETTER OMEGA}"}
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", "==": "=", "-": "\N{MINUS SIGN}", "*": "·"}
_BREAKS = {"+", "-", "=", "<", ">", "<=", ">=", "!=", "=="}
_FUNCTIONS = {"Bin", "Pr", "RC", "RE", "ceil", "exp", "floor", "ln", "log", "max", "sqrt"}
_PRODUCTS = {"np", "npk", "nq", "pa", "pb", "pe", "pk", "pn"}
_WORDS = {"and", "for", "in", "then"}
_CLOSING = {"(": ")", "[": "]"}
_OPERATORS = {*_BREAKS, *"()[]*/^_|~", "**"}


def formula(text: str) -> str:
    """Text that is all mathematics. It may break into lines after a sign outside brackets."""
    lines: list[list[str]] = [[]]
    for kind, markup in _row(iter(token for token in _TOKEN.findall(text) if token.strip())):
        lines[-1].append(markup)
        if kind in _BREAKS | _WORDS:
            lines[-1].append("<mspace/>")
            lines.append([])
    return "<wbr>".join(f"<math>{''.join(line)}</math>" for line in lines if line)


def prose(text: str) -> str:
    """A sentence with formulas in it, as the built-in claims are written."""
    tokens, parts = _TOKEN.findall(text), []
    for is_math, run in groupby(range(len(tokens)), lambda j: _is_math(tokens, j)):
        words = "".join(tokens[j] for j in run)
        if is_math and not re.fullmatch(r"[\d.,\s()\[\]]*", words):
            before, inside, after = re.split(r"(\S.*\S|\S)", words)
            parts.append(before + formula(inside) + after)
        else:
            parts.append(re.sub(r"`([^`]*)`", r"<code>\1</code>", escape(words, quote=False)))
    return "".join(parts)


def _is_math(tokens: list[str], j: int) -> bool:
    token = tokens[j]
    before, after = "".join(tokens[:j]), "".join(tokens[j + 1 :])
    if token == ",":  # it is one inside brackets
        return sum(map(before.count, "([")) > sum(map(before.count, ")]"))
    if token in ("a", "A"):  # mostly an article
        return not re.match(r" +[\w`]", after) or before.rstrip()[-1:] in _OPERATORS
    is_variable = re.fullmatch(r"[A-Za-z]\d*'?|[\d.,]*\d|\s+|Bad", token)
    return bool(is_variable) or token in {*_LETTERS, *_FUNCTIONS, *_PRODUCTS, *_OPERATORS}


Item = tuple[str, str]  # a token, or "factor", "group" or "fraction"; and its markup


def _row(tokens: Iterator[str], closing: str = "") -> list[Item]:
    """Up to a closing bracket, which is then the last item."""
    items: list[Item] = []
    for token in tokens:
        if token in _CLOSING:
            inner = _row(tokens, _CLOSING[token])
            is_closed = bool(inner) and inner[-1][0] == _CLOSING[token]
            markup = f"{_atom(token)[1]}{''.join(markup for _, markup in inner)}"
            if is_closed and items and items[-1][0] == "function":
                items[-1] = "factor", f"<mrow>{items[-1][1]}<mrow>{markup}</mrow></mrow>"
            else:
                items.append(("group" if is_closed else token, f"<mrow>{markup}</mrow>"))
        elif token == "-" and not (items and _is_factor(items[-1])):
            items.append(("minus", f'<mo form="prefix" lspace="0" rspace="0">{_SIGNS[token]}</mo>'))
        else:
            items.append(_atom(token))
        if token == closing:
            break
    return _with_fractions(_with_scripts(items))


def _atom(token: str) -> Item:
    if token in _WORDS:
        return token, f'<mo lspace="0.4em" rspace="0.4em">{token}</mo>'
    if not token[0].isalnum():
        return token, f"<mo>{escape(_SIGNS.get(token, token))}</mo>"
    if token[0].isdigit():
        return "factor", f"<mn>{escape(token)}</mn>"
    if token in _PRODUCTS:
        return "factor", f"<mrow>{''.join(f'<mi>{letter}</mi>' for letter in token)}</mrow>"
    if found := re.fullmatch(r"([A-Za-z])(\d+)", token):
        return "factor", f"<msub><mi>{found[1]}</mi><mn>{found[2]}</mn></msub>"
    if found := re.fullmatch(r"([A-Za-z])'", token):
        return "factor", f"<mrow><mi>{found[1]}</mi><mo>\N{PRIME}</mo></mrow>"
    name = _LETTERS.get(token, token)
    space = '<mspace width="0.17em"/>' * (len(name) > 1)
    return (
        "function" if token in _FUNCTIONS else "factor",
        f"<mrow>{space}<mi>{escape(name)}</mi>{space}</mrow>",
    )


def _bare(item: Item) -> str:
    """Without its round brackets, which a script or a fraction makes needless."""
    kind, markup = item
    inside = re.fullmatch(r"<mrow><mo>\(</mo>(.*)<mo>\)</mo></mrow>", markup)
    return f"<mrow>{inside[1] if inside and kind == 'group' else markup}</mrow>"


def _is_factor(item: Item) -> bool:
    return item[0] in ("factor", "group", "function")


def _with_scripts(items: list[Item]) -> list[Item]:
    done: list[Item] = []
    while items:
        item, *items = items
        length = 2 if items and items[0][0] == "minus" else 1
        if (
            item[0] in ("^", "**", "_")
            and done
            and len(items) >= length
            and _is_factor(items[length - 1])
        ):
            script, items = items[:length], items[length:]
            raised = "".join(x[1] for x in script) if length == 2 else _bare(script[0])
            tag = "msub" if item[0] == "_" else "msup"
            done[-1] = "factor", f"<{tag}>{done[-1][1]}<mrow>{raised}</mrow></{tag}>"
        else:
            done.append(item)
    return done


def _with_fractions(items: list[Item]) -> list[Item]:
    """The factors before a slash go over the one factor after it."""
    done: list[Item] = []
    while items:
        item, *items = items
        start = len(done)
        while start and _is_factor(done[start - 1]):
            start -= 1
        if item[0] == "/" and done[start:] and items and items[0][0] in ("factor", "group"):
            top = (
                _bare(done[-1])
                if len(done) - start == 1
                else f"<mrow>{''.join(x[1] for x in done[start:])}</mrow>"
            )
            done[start:] = [("fraction", f"<mfrac>{top}{_bare(items.pop(0))}</mfrac>")]
        else:
            done.append(item)
    return done
