import csv
import shutil

import pytest
from compare_helpers import HINT, bold_with_a_hint, needs_a_hint, number_asked, numbered_tasks, two_templates

from react_engine.compare import compare

MARKUP = '</script><img src=x onerror="document.body.remove()"><b>bold</b>'
FORMULAS = {4: "=1+1", 8: "@SUM(A1)", 12: "a;=1+1", 16: "-5"}


def model(prompt):
    number = number_asked(prompt)
    if number in FORMULAS:
        return f" So.\nFinal Answer: {FORMULAS[number]}"
    return f" So.\nFinal Answer: {MARKUP}" if number == 1 and HINT not in prompt else needs_a_hint(prompt)


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    tasks = numbered_tasks(60)
    tasks[1]["question"] += MARKUP
    return compare(tasks, two_templates(folder), model, out=folder, instructions=MARKUP)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, found):
    page, trouble = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url.endswith("report.html") or trouble.append(request.url))
    page.goto(found.report.as_uri())
    yield page
    page.close()
    assert not trouble


def test_the_verdict_comes_first_and_the_charts_are_to_scale(page, found):
    assert page.inner_text("body").startswith(found.verdict)
    track, span = (page.locator(f"#solved {part}").first.bounding_box() for part in (".track", ".span"))
    assert (span["x"] - track["x"]) / track["width"] == pytest.approx(found.ranked[0].low, abs=0.01)
    better, worse = (dot.bounding_box() for dot in page.locator("#tokens .dot").all())
    assert better["y"] < worse["y"]
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_wrong_runs_stand_beside_the_right_ones(page, tmp_path):
    page.goto(compare(numbered_tasks(12), two_templates(tmp_path), bold_with_a_hint(1), out=tmp_path).report.as_uri())
    assert "2 wrong" in page.locator("#solved .figures").first.inner_text()
    track, cross = (page.locator(f"#solved {part}").first.bounding_box() for part in (".track", ".cross"))
    assert (cross["x"] + cross["width"] / 2 - track["x"]) / track["width"] == pytest.approx(2 / 12, abs=0.01)
    assert "hinted solves more, but is wrong more often" in page.inner_text("#pairs")


def test_the_grid_starts_with_disagreements_and_pages_on(page):
    rows = page.locator("#grid tbody tr")
    assert rows.count() == 50
    page.click("#more")
    differing = rows.evaluate_all("rows => rows.map(row => row.cells[1].innerHTML !== row.cells[2].innerHTML)")
    assert differing == [True] * 45 + [False] * 15
    page.fill("#search", "item56")
    rows.first.press("Enter")
    assert page.locator("#transcripts .reply pre").all_inner_texts() == ["56", "56"]


def test_transcripts_open_side_by_side_as_text(page):
    page.click("#grid tbody tr")
    left, right = (each.bounding_box() for each in page.locator("#transcripts article").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]
    assert page.locator("#transcripts .reply pre").all_inner_texts() == ["1", MARKUP]
    assert page.inner_text("#question").endswith(MARKUP)
    assert page.locator("img").count() == 0


def test_transcripts_past_the_budget_are_left_out_openly(page, tmp_path, monkeypatch):
    monkeypatch.setattr("react_engine.compare.report.TRANSCRIPT_BUDGET", 1)
    page.goto(compare(numbered_tasks(51), two_templates(tmp_path)[1], needs_a_hint, out=tmp_path).report.as_uri())
    page.fill("#search", "item50")
    page.click("#grid tbody tr")
    assert "Left out" in page.inner_text("#transcripts")


def test_the_csv_holds_every_run_and_no_formula(found):
    with open(found.report.with_name("runs.csv"), encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert sum(row["outcome"] == "solved" for row in rows) == sum(each.solved for each in found.templates)
    assert [rows[number]["reply"] for number in FORMULAS] == ["'=1+1", "'@SUM(A1)", "a;'=1+1", "-5"]
