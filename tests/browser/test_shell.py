"""What a browser sees of the gate, the policy and the error page."""

import pytest
from playwright.sync_api import expect

from tests.browser.probe import POST, probe_dashboard


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    with probe_dashboard(tmp_path_factory.mktemp("probe")) as dashboard:
        yield dashboard


def test_a_link_to_a_page_opens_it_with_everything_working(dashboard, open_tab):
    tab = open_tab(dashboard, "lambda?corpus=demo")
    page = tab.page
    assert page.url == f"{dashboard.origin}/lambda?corpus=demo"
    expect(page).to_have_title("λ slider · Minority stress dashboard")
    expect(page.get_by_text("corpus=demo")).to_be_visible()
    expect(page.get_by_text("Component ran")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_be_visible()
    assert "msd-session" not in page.evaluate("document.cookie")

    page.locator("input[type=file]").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": b"text"}
    )
    expect(page.get_by_text("Received 4 bytes")).to_be_visible()

    tab.navigate("Train")
    assert page.url == f"{dashboard.origin}/train"


def test_a_download_needs_the_session_and_is_not_cached(dashboard, open_tab):
    page = open_tab(dashboard).page
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    url = download.value.url

    response = page.request.get(url)
    assert (response.text(), response.headers["cache-control"]) == (POST, "no-store")
    page.context.clear_cookies()
    assert page.request.get(url).status == 401


def test_the_policy_stops_an_outside_image(dashboard, open_tab):
    tab = open_tab(dashboard)
    tab.page.get_by_role("button", name="Show an outside image").click()
    expect(tab.page.locator("img[src*='outside.invalid']")).to_be_attached()
    tab.wait()
    assert set(tab.csp_violations) == {"img-src http://outside.invalid/pixel.png"}
    tab.csp_violations.clear()


@pytest.mark.parametrize("place", ["the page", "a callback", "a fragment"])
def test_an_uncaught_error_shows_and_logs_no_post(dashboard, open_tab, place):
    tab = open_tab(dashboard)
    logged = len(dashboard.log)
    tab.page.get_by_role("button", name=f"Fail in {place}").click()
    expect(tab.page.get_by_text("unexpected KeyError")).to_be_visible()
    with pytest.raises(AssertionError, match="could not be shown"):
        tab.wait()

    assert POST not in tab.page.get_by_test_id("stMain").inner_text()
    assert "in fail\n" in dashboard.log[logged:]
    assert POST not in dashboard.log
