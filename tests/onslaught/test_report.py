import csv

from playwright.sync_api import expect

from support.browser import browser, page  # noqa: F401
from support.onslaught import MUSEUM, QUESTIONS, findings, write_log

MARKUP = "</script><img src=x onerror=alert(1)> {{ 7 * 7 }}"


def test_the_report_stands_alone_and_can_be_searched(page, tmp_path):  # noqa: F811
    report = tmp_path / "report.html"
    found = findings(MUSEUM, QUESTIONS, write_log(tmp_path, [MARKUP]), "--html", report)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())

    expect(page.locator(".figures")).to_contain_text(f"{found['fallback_rate']:.1%}")
    expect(page.get_by_role("img", name="Activation curve").locator("polyline")).to_be_visible()
    bars = page.get_by_role("img", name="Fallbacks over time").locator("rect")
    expect(bars).to_have_count(len(found["timeline"]))
    expect(page.get_by_role("img", name="Coverage by file")).to_contain_text("12 of 16")

    rows = page.locator("#unanswered-inputs tbody tr")
    expect(rows).to_have_count(10)
    page.get_by_label("Search unanswered inputs").fill("ONERROR")
    expect(rows.locator("td")).to_have_text(["1", MARKUP])
    page.get_by_label("Search unanswered inputs").fill("gift")
    page.locator("#unanswered-inputs").get_by_role("button", name="Input").click()
    expect(rows.first).to_contain_text("Is there a gift shop?")
    expect(rows.last).to_contain_text("where is the gift shop")
    assert requests == [report.as_uri()]


def test_an_empty_log_still_has_a_report(tmp_path):
    findings(MUSEUM, write_log(tmp_path, []), "--html", tmp_path / "report.html")
    assert "Rules that never fired" in (tmp_path / "report.html").read_text("utf-8")


def test_no_cell_of_the_csv_is_a_formula(tmp_path):
    lines = ["=1+1", "+2", "-3", "@SUM(A1)", "x;=4", "café, please"]
    findings(MUSEUM, write_log(tmp_path, lines), "--csv", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    inputs = {row["input"] for row in rows if row["section"] == "unanswered"}
    assert inputs == {"'=1+1", "'+2", "'-3", "'@SUM(A1)", "x;'=4", "café, please"}
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    assert [(r["pattern"], r["count"]) for r in rows if r["section"] == "fired"] == [("*", "6")]


def test_no_output_keeps_a_character_that_steers(tmp_path):
    steering = "\x1b\x9b\u202e\u2067"
    asked = ["gift shop", "the opening hours", "opening hours please", "opening hours today"]
    log = write_log(tmp_path, [f"{text[:2]}{steering}{text[2:]}" for text in asked])
    files = {kind: tmp_path / f"out.{kind}" for kind in ("csv", "html", "draft")}
    flags = (f"--{kind}={path}" for kind, path in files.items())
    assert findings(MUSEUM, log, *flags)["drafted"]["gain"] == 3
    for path in files.values():
        text = path.read_text("utf-8")
        assert "ft shop" in text
        assert not any(c in text or f"\\u{ord(c):04x}" in text for c in steering)
    assert "#! opening hours today" in files["draft"].read_text("utf-8")
