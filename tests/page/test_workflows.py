"""End-to-end tests of user workflows on the page, against a real server."""

import csv
import json

import networkx
from playwright.sync_api import expect

from tests.support import http_site
from tests.support.documents import LANDSLIDE_TEXT_BY_DATE


def test_upload_search_compare_check_and_export_workflow(tab, store, tmp_path):
    page = tab.page
    rows = [["id", "text", "date", "source", "url", "event"]]
    rows += [
        [f"toll{day}", text, day, "=cmd|Wire", f"https://wire.example/{day}", "maruk"]
        for day, text in LANDSLIDE_TEXT_BY_DATE.items()
    ]
    with (csv_path := tmp_path / "toll.csv").open("w", newline="") as file:
        csv.writer(file).writerows([*rows, ["bad", "It rained.", "someday", "", "", ""]])
    tab.open_route("add")
    page.set_input_files("input[type=file]", csv_path)
    expect(page.locator(".jobs > li").first).to_contain_text("3 added · 1 failed")
    expect(page.locator(".causes").first).to_contain_text("toll.csv:5: published 'someday'")

    tab.click_control("Events", "link")
    page.get_by_label("Search events").fill("Erdrutsch in Maruk")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Best matches")).to_be_visible()
    page.locator(".events a").first.click()
    tab.click_control("Disagreements", "link")
    expect(page.locator("td.value")).to_have_text(["at least 2", "7", "18"])
    expect(page.locator("tbody tr").last).to_contain_text("5 May 2021")
    exported_rows = list(csv.DictReader(tab.download_file("Save as CSV").read_text("utf-8-sig").splitlines()))
    assert [(row["counts.value"], row["counts.statement.source"]) for row in exported_rows] == [
        (value, "'=cmd|Wire") for value in ("2.0", "7.0", "18.0")
    ]

    page.locator(".heading").get_by_role("link", name="Check a claim").click()
    expect(page.get_by_label("Check against", exact=False).last).to_have_value("event")
    for claim in ("18 people died in the Maruk landslide.", "A landslide hit Maruk."):
        page.get_by_label("Claim or draft").fill(claim)
        page.keyboard.press("Enter")
        expect(page.locator(".clauses").first).to_contain_text(claim[:20])
        expect(page.locator(".outcome h2")).to_have_text("Supported")
        tab.click_control("Collect with others")
    page.reload()
    expect(page.locator(".evidence mark").first).to_contain_text("Maruk")
    expect(page.locator("#queries")).to_contain_text("query Check(")
    report_html = tab.download_file("Save all as one report").read_text()
    assert report_html.count("<article") == 2
    assert all(
        fragment in report_html
        for fragment in (LANDSLIDE_TEXT_BY_DATE["2021-05-05"], "https://wire.example/2021-05-05", "Model: Crossclaim")
    )


def test_hovering_over_a_passage_highlights_its_counterparts_in_other_languages(tab, store):
    event_id = store.document("sample-ferry-en").event
    tab.open_route(f"event/{event_id}/compare?report=sample-ferry-en&report=sample-ferry-es&report=sample-ferry-zh")
    tab.page.get_by_text("A ferry with 212 passengers").hover()
    highlighted_texts = [
        "".join(column.locator(".lit").all_inner_texts()) for column in tab.page.locator(".columns .prose").all()
    ]
    assert ["212" in text for text in highlighted_texts] == [True] * 3
    assert max(map(len, highlighted_texts)) < 250


def test_subgraph_is_rendered_and_exported_as_json_and_graphml(tab, store):
    event_id = store.document("sample-ferry-en").event
    expected_subgraph = store.event(event_id).subgraph()
    tab.open_route(f"event/{event_id}/graph?show=reports")
    expect(tab.page.locator(".canvas canvas").first).to_be_visible()
    assert json.loads(tab.download_file("Save as JSON").read_text()) == {
        key: expected_subgraph[key] for key in ("nodes", "edges")
    }
    graph = networkx.read_graphml(tab.download_file("Save as GraphML"))
    assert dict(graph.nodes(data="text")) == {node["id"]: node["text"] for node in expected_subgraph["nodes"]}
    assert set(graph.edges) == {(edge["source"], edge["target"]) for edge in expected_subgraph["edges"]}


def test_rst_diagram_shows_every_relation_label_and_edu(tab, store):
    document = store.query('{ document(id: "sample-museum-fr") { edus { text } tree { relation } } }')["document"]
    tab.open_route("report", "sample-museum-fr")
    if len(document["edus"]) > 12:
        tab.click_control("Whole tree")
    assert sorted(tab.page.locator(".rst .relation").all_text_contents()) == sorted(
        span["relation"] for span in document["tree"]
    )
    expect(tab.page.locator(".rst li")).to_contain_text([edu["text"] for edu in document["edus"]])


def test_draft_gets_a_verdict_per_sentence_and_a_justification_path_expands_to_its_gloss(tab):
    page = tab.page
    tab.open_route("check?against=text")
    page.get_by_label("Claim or draft").fill("Two doctors treated the cyclist. Nobody treated the cyclist.")
    page.get_by_label("Text to check against").fill("Two surgeons treated the cyclist.")
    tab.click_control("Check")
    expect(page.locator(".clauses .badge")).to_have_text(["✓ Supported", "✕ Contradicted"])
    page.locator(".chain summary", has_text="surgeons").click()
    expect(page.get_by_text("Gloss: a physician who specializes in surgery")).to_be_visible()


def test_text_and_url_are_ingested_and_event_mutations_require_confirmation(tab, store, site):
    page = tab.page
    site.routes["/story"] = http_site.build_html_page()
    tab.open_route("add")
    page.get_by_label("URL").fill(f"{site.url}/story")
    tab.click_control("Fetch")
    expect(page.locator(".jobs > li").first).to_contain_text("1 added")
    page.get_by_label("Text of the report").fill("A jury in Cordu jailed the forger for four years.")
    tab.click_control("Add")
    expect(page.locator(".jobs > li").first).to_contain_text("the forger for four years.1 added")
    page.get_by_role("link", name="Open it").first.click()
    page.locator(".heading .meta a").first.click()
    fetched_document = store.document(f"{site.url}/story")

    tab.click_control("Rename")
    page.get_by_label("Title").fill("The <b>forger</b>")
    tab.click_control("Rename")
    expect(page.locator("h1")).to_have_text("The <b>forger</b>")
    tab.click_control("Merge")
    page.get_by_label("Search events").fill(fetched_document.text[:100])
    page.keyboard.press("Enter")
    page.locator(f"input[value='{fetched_document.event}']").check()
    tab.click_control("Merge")
    expect(page.locator(".heading")).to_contain_text("2 reports")

    tab.click_control("Reports", "link")
    page.locator(f"input[value='{fetched_document.id}']").check()
    tab.click_control("Split off")
    tab.click_control("Split off")
    expect(page.locator(".heading")).to_contain_text("1 report ")
    page.get_by_role("checkbox").check()
    tab.click_control("Delete")
    tab.click_control("Cancel")
    assert store.document(fetched_document.id)
    tab.click_control("Delete")
    tab.click_control("Delete")
    expect(page.locator("h1")).to_have_text("Events")
    assert not store.document(fetched_document.id)


def test_graphiql_executes_a_view_query_without_external_requests(tab):
    tab.open_route("report", "sample-ferry-en")
    tab.page.locator("#queries summary").click()
    tab.click_control("Open in GraphiQL", "link")
    tab.page.locator(".graphiql-execute-button").click()
    expect(tab.page.locator(".result-window")).to_contain_text("Ferry runs aground")


def test_pasted_revision_and_edit_dialog_replace_the_report_and_keep_earlier_versions(tab, store):
    page, text_template = tab.page, "A jury in Cordu jailed the forger for {} years."
    tab.open_route("add")
    for year_count in ("four", "five"):
        page.get_by_label("Text of the report").fill(text_template.format(year_count))
        page.get_by_label("Title").fill("Forger jailed")
        page.get_by_label("Source").fill("Wire")
        tab.click_control("Add")
        expect(page.locator(".jobs > li").first).to_contain_text("1 added" if year_count == "four" else "a revision of")
    tab.click_control("Correct that report")
    expect(page.locator(".jobs > li").first).to_contain_text("1 updated")
    page.get_by_role("link", name="Open it").first.click()

    tab.click_control("Edit")
    page.get_by_role("dialog").get_by_label("Text of the report").fill(text_template.format("six"))
    tab.click_control("Save")
    expect(page.locator(".prose").first).to_have_text(text_template.format("six"))
    (document,) = store.documents(sources=["Wire"])
    assert [version.text for version in store.versions(document.id)] == [
        text_template.format("four"),
        text_template.format("five"),
    ]
