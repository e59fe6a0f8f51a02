"""The HTML report in a real browser."""

import json
import os
import shutil

import pytest

from rsvm_sym.report.webpage import html_report

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
pytestmark = pytest.mark.skipif(
    not (CHROMIUM and DRIVER), reason="chromium and chromedriver are not both on PATH"
)


@pytest.fixture(scope="module")
def browser(run, tmp_path_factory):
    webdriver = pytest.importorskip("selenium.webdriver")
    folder = tmp_path_factory.mktemp("report")
    (folder / "index.html").write_text(html_report(run), encoding="utf-8")
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    flags = ["headless", "disable-gpu", "disable-quic", "disable-dev-shm-usage", "no-first-run"]
    flags += ["disable-background-networking", "disable-component-update", "disable-sync"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")  # Chromium refuses to start as root with its sandbox on.
    for flag in flags:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        driver.get_log("performance")
        driver.get((folder / "index.html").as_uri())
        driver.execute_script("document.querySelectorAll('details').forEach(d => d.open = true)")
        yield driver


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
    return browser.execute_script(script, selector)


def test_nothing_is_fetched_and_the_console_is_clean(browser):
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
    urls = {r["request"]["url"] for r in requests if r["documentURL"] == browser.current_url}
    assert urls - {"data:,"} == {browser.current_url}
    assert browser.get_log("browser") == []


def test_it_opens_with_what_holds_and_what_does_not(browser):
    assert texts(browser, "h2")[:4] == [
        "What could not be checked",
        "What does not hold",
        "What is not settled",
        "What holds",
    ]


def test_a_fraction_is_drawn_with_its_numerator_above(browser):
    script = (
        "return [...document.querySelector('mfrac').children].map(e => e.getBoundingClientRect())"
    )
    above, below = browser.execute_script(script)
    assert above["height"] > 0 and above["bottom"] <= below["top"]


def test_markup_in_a_name_stays_text(browser):
    assert texts(browser, "h3 code")[0] == '<b>&"'
    assert texts(browser, "b:not(.missed, [id^=lemma])") == []


def test_the_graph_joins_claims_to_lemmas_and_every_link_lands(browser):
    assert len(texts(browser, "svg .edge")) == 4
    assert sorted(texts(browser, "svg text")) == ["../up", '<b>&"', '<b>&"', "sums"]
    script = "return [...document.querySelectorAll('a')].map(a => a.getAttribute('href'))"
    assert all(texts(browser, target) for target in browser.execute_script(script))


def test_a_narrow_window_neither_scrolls_sideways_nor_cuts_text_off(browser):
    widths = "return [...document.querySelectorAll('mtext')].map(e => e.clientWidth)"
    metrics = {"width": 5000, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    wide = browser.execute_script(widths)
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics | {"width": 340})
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 340
    assert browser.execute_script(widths) == wide
    labels = "return [...document.querySelectorAll('th')].map(e => e.clientWidth)"
    assert max(browser.execute_script(labels)) > 60
