"""The HTML report in a real browser, wide and narrow."""

import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

HOSTILE = "<img src=x onerror=alert(1)> </pre><script>alert(2)</script> eps ^ 2"
CLAIMS = f'''
from properties import at_most, claim, strategies
from reference import PTam, Tampering, analyze, optimal

@claim("mine", where={HOSTILE!r}, f=strategies.objectives(), p=strategies.probabilities())
def mine(f, p):
    """{HOSTILE}"""
    return at_most(optimal(Tampering(p), f).mean, analyze(PTam(p), f).mean, {HOSTILE!r})
'''
BUILT_IN = [
    "theorem-6",
    "lemma-29",
    "theorem-15",
    "theorem-15-as-printed",
    "efficient-p-tam",
    "jmlr-theorem-24",
]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "mine.py").write_text(CLAIMS)
    command = [
        sys.executable,
        "-m",
        "properties",
        "verify",
        *BUILT_IN,
        "mine.py",
        "--html",
        "r.html",
    ]
    assert subprocess.run(command, cwd=folder, capture_output=True).returncode == 1
    return folder / "r.html"


@pytest.fixture(scope="module", params=[1280, 360])
def page(request, report):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": request.param, "height": 800}, offline=True)
        page.events = []
        for event in "request", "dialog", "pageerror":
            page.on(event, lambda happened: page.events.append(happened))
        page.goto(report.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        yield page


def test_it_fetches_and_runs_nothing(page, report):
    assert [request.url for request in page.events] == [report.as_uri()]
    assert page.locator("script, img, link").count() == 0


def test_a_users_text_stays_text(page):
    section = page.locator("section").last
    assert section.locator(".statement").inner_text() == HOSTILE
    assert section.inner_text().count(HOSTILE) >= 4


def test_it_opens_with_how_each_result_stands(page):
    opening = page.locator("body").inner_text().partition("Each claim")[0]
    for words in (
        "3 are proved",
        "2 are only checked",
        "1 is false",
        "proved, once repaired",
        "searched to",
    ):
        assert words in opening


def test_nothing_is_wider_than_the_window(page):
    assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


def test_a_fraction_is_stacked(page):
    top, bottom = (
        page.locator("#theorem-6 .statement mfrac > *").nth(j).bounding_box() for j in (0, 1)
    )
    assert top["y"] + top["height"] <= bottom["y"]


def test_a_counterexample_is_a_table(page):
    assert "0.75" in page.locator("#theorem-15-as-printed table").inner_text()
    assert page.locator("section").last.locator("table table tr").count() == 3


def test_each_link_leads_somewhere(page):
    lost = (
        "[...document.links].map(a => a.hash.slice(1)).filter(id => !document.getElementById(id))"
    )
    assert page.evaluate(lost) == []
