"""Test the page's accessibility, keyboard navigation, authentication, and loading, error and empty states."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from crossclaim.runtime.home import read_json
from tests.support.browser import Tab
from tests.support.documents import CRASH_TEXTS


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_views_have_no_serious_axe_violations_or_horizontal_overflow(browser, server, store, scheme, width):
    store.ingest({"id": f"c{index}", "text": text, "event": "crash"} for index, text in enumerate(CRASH_TEXTS))
    store.event("crash").compare()
    event_id = store.document("sample-ferry-en").event
    routes = ["", "add", "check", "report/sample-ferry-en", "event/crash/disagreements", "event/none"]
    routes += [f"event/{event_id}/{tab_name}" for tab_name in ("summary", "compare", "timeline", "graph", "reports")]
    routes += ["check?event=crash&claim=44 people were killed.", "check?claim=A ship ran aground. Nobody died."]
    with Tab(browser, server.page_url, color_scheme=scheme, viewport={"width": width, "height": 800}) as tab:
        for route in routes:
            tab.open_route(route)
            violations = Axe().run(tab.page).response["violations"]
            serious_violations = [
                (violation["id"], violation["nodes"][0]["html"])
                for violation in violations
                if violation["impact"] in ("serious", "critical")
            ]
            assert not serious_violations, route
            assert tab.page.evaluate("document.documentElement.scrollWidth") <= width, route
    assert tab.errors == []


def test_keyboard_navigation_opens_an_event_and_highlights_a_passage(tab):
    def focus_with_tab_key(selector):
        for _ in range(40):
            tab.page.keyboard.press("Tab")
            if tab.page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab.open_route("")
    focus_with_tab_key("#search")
    tab.page.keyboard.type("ferry accident\n")
    expect(tab.page.get_by_text("Best matches")).to_be_visible()
    for link_selector, expected_selector in ((".events a", ".points"), ("#tab-compare", ".columns")):
        focus_with_tab_key(link_selector)
        tab.page.keyboard.press("Enter")
        expect(tab.page.locator(expected_selector)).to_be_visible()
    focus_with_tab_key(".matched")
    assert tab.page.locator(".lit").count() > 1


def test_key_form_rejects_a_wrong_api_key_and_accepts_the_valid_one(browser, server):
    endpoint = read_json(server.home_paths.endpoint_file)
    with Tab(browser, endpoint["url"]) as tab:
        tab.open_route("")
        for key, expected_text in (("wrong", "That key was not accepted."), (endpoint["key"], "Latest first")):
            tab.page.get_by_label("Key").fill(key)
            tab.page.keyboard.press("Enter")
            expect(tab.page.locator("main")).to_contain_text(expected_text)


def test_loading_error_and_empty_states_show_their_messages(browser, server):
    with Tab(browser, server.page_url) as tab:
        pending_routes, main_element = [], tab.page.locator("main")
        tab.page.route("**/graphql", lambda route: pending_routes.append(route))
        tab.page.goto(f"{server.url}/#/report/sample-ferry-en")
        expect(main_element).to_have_text("Loading…")
        pending_routes[0].abort()
        expect(main_element).to_contain_text("See that “crossclaim serve” is still running.")
        tab.page.unroute("**/graphql")
        tab.click_control("Try again")
        expect(main_element).to_contain_text("Discourse structure")

        tab.open_route("?source=Nobody")
        expect(main_element).to_contain_text("clear the filters")
        empty_response = json.dumps({"data": {"events": {"nodes": []}, "overview": {"reports": 0}}})
        tab.page.route("**/graphql", lambda route: route.fulfill(body=empty_response))
        tab.open_route("")
        expect(main_element).to_contain_text("No reports yetAdd some reports")


def test_sign_in_link_authenticates_all_tabs_and_its_key_is_removed_from_the_url(tab, server):
    assert tab.page.url == f"{server.url}/#/"
    other_page = tab.page.context.new_page()
    other_page.goto(server.url)
    expect(other_page.locator("main")).to_contain_text("Latest first")
