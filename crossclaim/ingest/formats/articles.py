"""Extract one article, as a record, from an HTML page, a Markdown file or a PDF."""

import contextlib
import threading
from urllib.parse import urlsplit

import pypdfium2
import regex
import yaml
from lxml.html import fragment_fromstring
from markdown_it import MarkdownIt
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding, resolve_encoding

from crossclaim.domain.errors import BadInputError
from crossclaim.domain.inputs import MAX_NAME_LENGTH, MAX_TEXT_LENGTH, MAX_URL_LENGTH
from crossclaim.domain.text.date_parsing import parse_date

Record = dict[str, object]

MAX_PAGE_BYTES = 8 << 20
MAX_PDF_BYTES = 64 << 20
_MAX_PDF_PAGE_COUNT = 2000
_CONSENT_BANNER_XPATH = "//body//*[not(.//article or .//h1)][{}]".format(
    " or ".join(
        f"contains(@{attribute}, '{keyword}')"
        for attribute in ("id", "class")
        for keyword in ("cookie", "consent", "gdpr")
    )
)
_PUBLICATION_DATE_XPATH = (
    "//meta[@property='article:published_time' or @itemprop='datePublished' or @name='date' or @name='pubdate']"
    "/@content | //article//time[not(ancestor::aside)]/@datetime"
)
_FRONT_MATTER_PATTERN = regex.compile(r"\s*---[ \t]*\n(.{0,10000}?)\n---[ \t]*\n", regex.S)
_CONTROL_CHARACTER_PATTERN = regex.compile(r"[\x01-\x08\x0b\x0c\x0e-\x1f]")
_pdfium_lock = threading.Lock()


class NoArticleError(BadInputError):
    """The page, such as a navigation page, contains no article."""


def require_page_size(content: bytes) -> None:
    if len(content) > MAX_PAGE_BYTES:
        raise BadInputError(f"is larger than the limit of {MAX_PAGE_BYTES >> 20} MiB")


def decode_page(content: bytes, content_type: str | None, encoding: str) -> str:
    """Decode `content` by its byte-order mark, else `content_type`, else its declared charset, else `encoding`."""
    declared_encoding = http_content_type_encoding(content_type) or html_body_declared_encoding(content)
    if not (declared_encoding or resolve_encoding(encoding)):
        raise BadInputError(f"cannot be {encoding}, which is not a supported web encoding; save it as UTF-8")
    detected_encoding, text = html_to_unicode(f"text/html; charset={declared_encoding or encoding}", content)
    if text.count("\ufffd") > content.count("\ufffd".encode(detected_encoding, "ignore") or b"\0" * 9) or "\0" in text:
        raise BadInputError(f"is not {detected_encoding} text; name its encoding with --encoding")
    return text


def read_page(html: str, url: str | None = None) -> Record:
    """Return the article in `html` with its headline and metadata, without navigation, comments and consent banners."""
    import trafilatura

    tree = trafilatura.load_html(html if "<body" in html.lower() else f"<html><body>{html}</body></html>")
    if tree is None:
        raise NoArticleError("contains no article")
    date_strings = [*regex.findall(r'"datePublished"\s*:\s*"([^"]{6,40})"', html), *tree.xpath(_PUBLICATION_DATE_XPATH)]
    metadata = trafilatura.extract_metadata(tree, url, {"extensive_search": False})
    text = trafilatura.extract(
        tree, include_comments=False, prune_xpath=[_CONSENT_BANNER_XPATH, "//nav", "//body/footer"]
    )
    if not text:
        raise NoArticleError("contains no article")
    title = (metadata.title or "")[:MAX_NAME_LENGTH]
    # Some sites declare their home page as the canonical URL of every page.
    canonical_url = (
        metadata.url
        if metadata.url and len(metadata.url) <= MAX_URL_LENGTH and urlsplit(metadata.url).path.strip("/")
        else None
    )
    return {
        "text": text if not title or title in text[: 2 * len(title) + 200] else f"{title}\n{text}",
        "title": title,
        "url": url or canonical_url,
        "source": (metadata.sitename or metadata.hostname or "")[:MAX_NAME_LENGTH],
        "published": _parse_first_date(date_strings),
    }


def extract_plain_text(html: str) -> str:
    """Return the text of the fragment `html`, with one line for each block element.

    >>> print(extract_plain_text("<h1>Bridge closes</h1><p>Repairs start on <b>Monday</b>.</p>"))
    Bridge closes
    Repairs start on Monday.
    """
    tree = fragment_fromstring(_CONTROL_CHARACTER_PATTERN.sub(" ", html) or " ", create_parent="div")
    for hidden_element in tree.xpath("//script | //style"):
        hidden_element.drop_tree()
    for block in tree.xpath("//p | //br | //li | //div | //tr | //h1 | //h2 | //h3 | //h4 | //h5 | //h6 | //pre"):
        block.text, block.tail = f"\ue000{block.text or ''}", f"\ue000{block.tail or ''}"
    return "\n".join(filter(None, (" ".join(line.split()) for line in tree.text_content().split("\ue000"))))


def read_markdown(text: str) -> Record:
    r"""Return a record with the plain text of the Markdown `text`, its title and the fields of its YAML front matter.

    >>> read_markdown("---\nsource: Halden Post\n---\n# Bridge closes\n\nRepairs start on **Monday**.")
    {'title': 'Bridge closes', 'source': 'Halden Post', 'text': 'Bridge closes\nRepairs start on Monday.'}
    """
    fields = None
    if front_matter := _FRONT_MATTER_PATTERN.match(text):
        with contextlib.suppress(yaml.YAMLError, RecursionError):
            fields = yaml.load(front_matter[1], yaml.BaseLoader)
    if front_matter and isinstance(fields, dict):
        text = text[front_matter.end() :]
        fields = {name: value for name, value in fields.items() if isinstance(value, str)}
    heading = regex.match(r"\s*# +(.{1,300})\n", text)
    body = extract_plain_text(MarkdownIt("commonmark").enable("table").render(text))
    return {"title": heading and body.partition("\n")[0], **(fields if isinstance(fields, dict) else {}), "text": body}


def read_pdf(content: bytes) -> Record:
    page_texts, character_count = [], 0
    try:
        with _pdfium_lock, contextlib.closing(pypdfium2.PdfDocument(content)) as pdf:
            if len(pdf) > _MAX_PDF_PAGE_COUNT:
                raise BadInputError(f"has more than the limit of {_MAX_PDF_PAGE_COUNT:,} pages")
            for page in pdf:
                page_texts.append(page.get_textpage().get_text_bounded())
                if (character_count := character_count + len(page_texts[-1])) > 2 * MAX_TEXT_LENGTH:
                    raise BadInputError(f"is longer than the limit of {MAX_TEXT_LENGTH:,} characters")
    except pypdfium2.PdfiumError as error:
        raise BadInputError(f"is not a PDF that can be read: {error}") from None
    # PDFium emits a marker character for a hyphen that only splits a word at a line break.
    text = regex.sub("[\x00\x02\ufffe]", "", "\n".join(page_texts)).replace("\r\n", "\n").strip()
    if not text:
        raise BadInputError("has no text; a scanned PDF needs OCR first")
    return {"text": text}


def _parse_first_date(date_strings: list[str]) -> str | None:
    """Return the first valid date in ISO 8601, or None.

    Invalid and ambiguous dates are skipped, because the user cannot correct a third-party page.
    """
    for date_string in date_strings:
        with contextlib.suppress(ValueError):
            return parse_date(date_string)
    return None
