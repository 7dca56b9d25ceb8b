"""Test text direction, highlight offsets and HTML escaping for text in several writing systems."""

import pytest
from playwright.sync_api import expect

SENTENCES_BY_LANGUAGE = {
    "ar": ("BBC: هطلت أمطار غزيرة على المدينة طوال الليل.", "انهار الجسر يوم الاثنين."),
    "he": ("גשם כבד ירד על העיר כל הלילה.", "הגשר קרס ביום שני."),
    "hi": ("शहर में रात भर भारी बारिश हुई।", "सोमवार को पुल ढह गया।"),
    "th": ("ฝนตกหนักในเมืองตลอดทั้งคืน", "สะพานพังถล่มเมื่อวันจันทร์"),
    "zh": ("𠮷野市整夜下着大雨。", "大桥于星期一倒塌。"),
    "en": ("It rained 🌧️ all night on the 👨‍👩‍👧 families 🇳🇴.", "The bridge collapsed on Monday."),
}
XSS_PAYLOAD = (
    "<script>document.title = 'run'</script><img src=//outside.example/a onerror=alert(1)> The bridge collapsed."
)


@pytest.mark.parametrize("language", SENTENCES_BY_LANGUAGE)
def test_evidence_has_exact_highlight_offsets_and_the_text_direction_of_its_script(tab, store, language):
    context_sentence, expected_evidence = SENTENCES_BY_LANGUAGE[language]
    text = f"😀 {context_sentence}\n{expected_evidence}\n{context_sentence}"
    store.ingest({"id": language, "text": text, "language": language, "event": "bridge"})
    tab.open_route("check?event=bridge&claim=The bridge collapsed on Monday.")
    blockquote = tab.page.locator(".evidence blockquote").first
    assert (blockquote.locator("mark").text_content(), blockquote.text_content()) == (expected_evidence, text)

    tab.page.locator(".evidence .meta a").first.click()
    report_body = tab.page.locator(".prose")
    assert report_body.text_content() == text
    highlighted_text = "".join(report_body.locator("mark").all_text_contents())
    assert highlighted_text.replace(" ", "") == expected_evidence.replace(" ", "")
    direction = report_body.evaluate("element => getComputedStyle(element).direction")
    assert direction == ("rtl" if language in ("ar", "he") else "ltr")
    first_edu_x, second_edu_x = (tab.page.locator(".rst li").nth(index).bounding_box()["x"] for index in (0, 1))
    assert (first_edu_x > second_edu_x) == (language in ("ar", "he"))


def test_markup_in_document_fields_is_escaped_in_all_views_and_the_exported_report(tab, store):
    fields = {
        "text": XSS_PAYLOAD,
        "title": XSS_PAYLOAD,
        "source": XSS_PAYLOAD,
        "event": "<i>/?#",
        "published": "2024-03-04",
    }
    store.ingest([fields | {"id": f"<b>/{index}?#", "url": f"javascript:alert({index})"} for index in range(2)])
    tab_names = ("summary", "compare", "timeline", "graph", "reports")
    for path in (
        ("",),
        *(("event", "<i>/?#", tab_name) for tab_name in tab_names),
        ("report", "<b>/0?#"),
        ("check?claim=The bridge collapsed.",),
    ):
        tab.open_route(*path)
        expect(tab.page.locator("main")).to_contain_text("<script>document.title = 'run'</script>")
        assert not tab.page.locator("main script, main img, a[href^=javascript]").count()
    report_html = tab.download_file("Save as a report").read_text()
    assert "&lt;script&gt;" in report_html
    assert not any(fragment in report_html for fragment in ("<script", "<img", 'href="javascript'))
