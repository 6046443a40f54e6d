"""The HTML report, in headless Chromium."""

import json
import re
import shutil
from itertools import combinations

import pytest
from playwright.sync_api import sync_playwright

from ..analysis.samples import leaky
from ..builders import LINEAR, loop, phase, send
from .samples import AUDIT, COMPAT, FAILING, MANIFESTS, TRIAGE
from .test_every_format import hostile_runs

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")]

LIT_PHASES = ".box.lit > title"
COLOURS = "e => [getComputedStyle(e).color, getComputedStyle(document.body).backgroundColor]"
OVERFLOWING = """boxes => boxes.filter(box => [...box.querySelectorAll("text")].some(
    text => text.getBBox().width > box.querySelector("rect").getBBox().width)).length"""


# For each test, since Playwright's event loop would get in the way of other modules' own.
@pytest.fixture
def browser():
    with sync_playwright() as playwright:
        yield (launched := playwright.chromium.launch(executable_path=CHROMIUM))
        launched.close()


@pytest.fixture
def open_report(browser, cli, tmp_path):
    """Fails the test on any request, dialog, script error or refusal by the page's own policy."""
    troubles = []

    def run(*arguments, **context):
        (path := tmp_path / "report.html").write_text(
            cli(*arguments, "--format", "html")[1], "utf-8"
        )
        page = browser.new_context(offline=True, **context).new_page()
        for name in ("pageerror", "dialog", "console"):
            page.on(name, lambda trouble: troubles.append(trouble))
        page.on("request", lambda each: each.url == path.as_uri() or troubles.append(each.url))
        page.goto(path.as_uri())
        return page

    yield run
    assert troubles == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def overlap(one, other):
    return all(
        one[at] < other[at] + other[size] and other[at] < one[at] + one[size]
        for at, size in (("x", "width"), ("y", "height"))
    )


def test_the_reference_loops_have_a_matrix_a_topology_and_their_pictures(open_report):
    page = open_report("check", MANIFESTS)
    assert (page.locator("#matrix tbody tr").count(), page.locator("thead th").count()) == (6, 23)
    assert "fleetprompt.trust (not in this report)" in texts(page, "#topology .absent title")
    boxes = [each.bounding_box() for each in page.locator("#topology .box").all()]
    assert len(boxes) == 6
    assert not any(overlap(*pair) for pair in combinations(boxes, 2))
    assert page.locator(".subject figure:visible").count() == 6
    assert page.locator(".box").evaluate_all(OVERFLOWING) == 0
    steps = texts(page, "[aria-label^='The steps'] [data-part] > title")
    assert "1. DeliberationRequest when kappa > 0" in steps[0]
    assert page.locator(".lane").count() == 3


def test_the_run_is_lit_even_with_no_script(open_report):
    page = open_report("check", TRIAGE, java_script_enabled=False)
    assert texts(page, LIT_PHASES) == ["fetch", "sort", "shortcut", "assign"]
    lit_edges = texts(page, ".arrow.lit > title")
    assert lit_edges == ["fetch → sort", "sort → shortcut", "shortcut → assign"]
    assert page.locator(".finding mark").inner_text() == f'"{LINEAR}"'
    assert not page.locator("#controls").is_visible()


def test_a_derivation_unfolds_step_by_step(open_report):
    page = open_report("check", TRIAGE)
    assert not page.locator(".derivation li").first.is_visible()
    page.locator(".derivation > summary").click()
    link = page.locator(".derivation a").first
    premises = page.locator(f"{link.get_attribute('href')} li").first
    assert not premises.is_visible()
    link.click()
    assert premises.is_visible()


def test_an_audit_shows_its_traffic_its_violations_and_each_run(open_report):
    page = open_report(*AUDIT)
    edges = texts(page, ".subject[open] .arrow > title")
    assert "act_store → learn_outcome: taken 5 times" in edges
    assert "deliberate → act_store: taken 0 times" in edges
    assert "retrieve_ctx → act_store (an illegal step): taken 1 time" in edges
    assert [title[:18] for title in texts(page, ".bar title")] == [
        "1 violation of T21",
        "1 violation of T22",
    ]
    assert texts(page, LIT_PHASES) == ["retrieve_ctx", "act_store"]
    page.locator(".finding", has_text="token-lost").get_by_role("button").click()
    assert texts(page, LIT_PHASES) == ["retrieve_ctx"]


def test_a_faulty_step_of_a_choreography_is_lit(open_report, folder):
    steps = [
        {"step": number, "from": "acme.a", "to": receiver, "token": LINEAR}
        for number, receiver in ((1, "acme.b"), (2, "acme.a"))
    ]
    parties = {"participants": ["acme.a", "acme.b"], "global_type": steps}
    talk = folder("talk.json", {"choreography_id": "acme.talk", "version": "1.0.0", **parties})
    assert texts(open_report("check", talk), ".arrow.lit > title") == [
        f"acme.a → acme.a: 2. {LINEAR}"
    ]


def test_a_comparison_and_a_pack_say_what_they_conclude(open_report):
    words = open_report(*COMPAT).locator(".words").inner_text()
    assert "cannot replace 1.10.0, because of outputs" in words
    assert "it breaks acme.ledger" in words
    page = open_report(*FAILING["brunch"])
    assert "the model is not complete" in page.locator(".words").inner_text()
    assert json.loads(page.locator(".words details > pre").text_content())["complete"] is False


def contrast(colours):
    def luminance(colour):
        parts = [int(each) / 255 for each in re.findall(r"\d+", colour)[:3]]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts]
        return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def test_it_is_legible_in_light_and_dark_and_the_reader_may_choose(open_report):
    backgrounds = {}
    for scheme in ("light", "dark"):
        page = open_report(*AUDIT, color_scheme=scheme)
        for selector in ("h1", ".quiet", "a", ".tag", "td.pass", "td.pending", ".arrow"):
            colours = page.locator(selector).first.evaluate(COLOURS)
            assert contrast(colours) >= 4.5
        backgrounds[scheme] = colours[1]
    assert contrast(backgrounds.values()) > 10
    page.select_option("#theme", "light")
    assert page.locator("h1").evaluate(COLOURS)[1] == backgrounds["light"]


def test_a_thousand_loops_can_be_searched_and_the_failures_come_first(open_report, folder):
    for n in range(1000):
        sending = [send("a", LINEAR, f"acme.n{n * 7 % 1000}")]
        takes = phase("b > a", source=f"signal:{LINEAR}")
        sound = loop(phase("a:retrieve > b", emits=LINEAR), takes, connections=sending)
        folder(f"{n:03}.json", (leaky() if n == 777 else sound) | {"loop_id": f"acme.n{n}"})
    page = open_report("check", ".")
    rows = page.locator("#matrix tbody tr:visible th")
    # The first sends its linear token to the second, which cannot take it.
    failing = ["acme.n111@1.0.0", "acme.n777@1.0.0"]
    assert (rows.count(), rows.all_inner_texts()[:2]) == (1000, failing)
    assert page.locator(".subject[open]").count() == 2
    assert page.locator("#topology .dot").count() == 1000
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.fill("#filter", "N42@")
    assert (rows.all_inner_texts(), texts(page, "#matches")) == (["acme.n42@1.0.0"], ["1 of 1000"])
    rows.get_by_role("link").click()
    section = page.locator(".subject:visible")
    assert section.locator("svg").is_visible()
    section.get_by_role("link", name="acme.n294").click()
    assert page.locator(".subject:target svg").is_visible()
    page.check("#only-failing")
    assert rows.all_inner_texts() == failing


def test_markup_in_a_manifest_is_shown_and_never_run(open_report, folder):
    for arguments in hostile_runs(folder):
        page = open_report(*arguments)
        assert page.locator("script").count() == 1
        assert "<script>alert(1)</script>" in page.locator("main").text_content()
