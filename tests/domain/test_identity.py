import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossclaim.domain.identity import get_url_key, is_revision, is_same_url
from tests.support.http_site import ARTICLE_PARAGRAPHS

URL = "https://post.example/news/flood?page=2"
FOOTER = (
    " This article is the property of the Harbour Post, and may not be copied or passed on without its consent." * 3
)


@pytest.mark.parametrize(
    "equivalent_url",
    [
        f"{URL}&utm_source=x&fbclid=1",
        f"{URL}#xtor=RSS-1",
        "HTTP://WWW.Post.example:80/news/flood/?page=2",
        "post.example/news/%66lood?page=2",
    ],
)
def test_equivalent_urls_match(equivalent_url):
    assert is_same_url(equivalent_url, URL)


@pytest.mark.parametrize("other_url", [URL[:-1] + "3", f"{URL}#post-7", f"{URL}&cid=4", URL.replace("flood", "Flood")])
def test_urls_that_may_identify_other_documents_do_not_match(other_url):
    assert not is_same_url(other_url, URL)


@pytest.mark.parametrize("url", [None, "Read online", "N/A", "https://post.example/", "https://post.example?utm_id=1"])
def test_placeholder_or_home_page_url_never_matches(url):
    assert not is_same_url(url, url)


@given(st.sampled_from(["", "http://", "https://a.b/"]), st.text())
def test_url_key_is_64_characters_or_none(prefix, text):
    assert (key := get_url_key(prefix + text)) is None or len(key) == 64


@pytest.mark.parametrize(
    ("text", "other_text", "expected"),
    [
        ("The quake killed 3 people.", "The quake killed 9 people.", True),
        (ARTICLE_PARAGRAPHS[0], " ".join(ARTICLE_PARAGRAPHS), True),
        (" ".join(ARTICLE_PARAGRAPHS[1:]), " ".join(ARTICLE_PARAGRAPHS), True),
        ("大桥于星期一倒塌，造成三人死亡，十人受伤。", "大桥于星期一倒塌，造成九人死亡，十人受伤。", True),
        ("The council met on Monday.", "The school closed on Monday.", False),
        (
            ARTICLE_PARAGRAPHS[0] + ARTICLE_PARAGRAPHS[1] + FOOTER,
            ARTICLE_PARAGRAPHS[2] + " A jury in Cordu jailed the forger for four years." * 2 + FOOTER,
            False,
        ),
    ],
)
def test_revision_requires_mostly_shared_text(text, other_text, expected):
    assert is_revision(text, other_text) == is_revision(other_text, text) == expected


@given(st.text(max_size=200))
def test_text_with_appended_sentence_is_a_revision(text):
    assert is_revision(f"a {text}", f"a {text}. More follows.")
