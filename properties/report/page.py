"""The HTML report: one file, which needs no script and no network."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment
from markupsafe import Markup, escape

from properties.claims.main import PAPERS
from properties.framework.details import span
from properties.framework.results import ClaimResult
from properties.report import typeset
from properties.report.formats import versions
from properties.report.table import is_proved, standing, summary

_LONGEST_NUMBER, _LONGEST_STEP = 60, 240  # characters


def _formula(text: str) -> Markup:
    return Markup(typeset.formula(text))


def _prose(text: str) -> Markup:
    return Markup(typeset.prose(text))


@dataclass(frozen=True)
class Entry:
    result: ClaimResult
    anchor: str
    source: str = ""
    is_built_in: bool = False

    @property
    def kind(self) -> str:
        return "proved" if is_proved(self.result) else self.result.verdict

    @property
    def standing(self) -> str:
        return standing(self.result)

    @property
    def says(self) -> str:
        """In a list."""
        return self.words(self.result.repair or "") if self.kind == "erratum" else self.standing

    def words(self, text: str) -> Markup:
        """A user's own words are shown as they were written."""
        return _prose(text) if self.is_built_in else escape(text)

    def mentions(self, others: Mapping[str, Entry]) -> list[Entry]:
        """The claims whose ids a built-in claim's text quotes."""
        quoted = re.findall(r"`([^`]*)`", f"{self.result.statement} {self.result.repair}")
        return [others[id] for id in dict.fromkeys(quoted) if self.is_built_in and id in others]

    def premise(self, text: str) -> Markup:
        """The ranges of a claim's numbers are a formula, and its other premises are sentences."""
        is_sentence = re.search(r"\b(?!and\b|not\b)[a-z]{2,} (?!and\b)[a-z]{2,}", text)
        return self.words(text) if is_sentence else _formula(text)


def _tabulated(value: str) -> tuple[str, list[list[str]]]:
    """An argument's description, and its rows if it is a small objective."""
    about, *rows = value.split("\n")
    if about.startswith("<Objective") and rows:
        return about.strip("<>"), [[*row.split(" -> "), ""][:2] for row in rows]
    return value, []


def _exact(number: str, decimal: str) -> Markup:
    if not decimal or number == decimal:
        return escape(number)
    if len(number) > _LONGEST_NUMBER:
        return escape(f"about {decimal} (the JSON report has it exactly)")
    return _formula(number) + escape(f" ({decimal})")


def as_html(entries: Sequence[Entry], thorough: bool = False) -> str:
    built_in = {entry.result.id: entry for entry in entries if entry.is_built_in}
    template = files("properties.report").joinpath("page.html").read_text("utf-8")
    page = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(template)
    return page.render(
        entries=entries,
        built_in=built_in,
        proved=[x for x in entries if x.kind == "proved"],
        searched=[x for x in entries if x.kind == "holds"],
        errata=[x for x in entries if x.kind == "erratum"],
        unexpected=[x for x in entries if not x.result.as_declared],
        papers={
            title: [(line, built_in[line.id]) for line in lines if line.id in built_in]
            for title, lines in PAPERS.items()
        },
        summary=summary([entry.result for entry in entries]),
        thorough=thorough,
        versions=versions(),
        longest_step=_LONGEST_STEP,
        formula=_formula,
        prose=_prose,
        exact=_exact,
        span=span,
        tabulated=_tabulated,
    )
