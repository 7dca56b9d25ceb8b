"""Replace or escape control characters in user text, which could control a terminal or reorder adjacent text."""

import re

_UNSAFE_RANGES = r"\x7f-\x9f\u202a-\u202e\u2066-\u2069"
"""DEL, the C1 controls, and the bidirectional embeddings, overrides and isolates. JSON and XML allow all of them."""
_UNSAFE_CHARACTER = re.compile(f"[{_UNSAFE_RANGES}]")
_CONTROL_CHARACTER = re.compile(rf"[\x00-\x08\x0b\x0c\x0e-\x1f{_UNSAFE_RANGES}]")
INVALID_XML_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
"""XML 1.0 forbids these characters, even as references."""


def replace_controls(text: str) -> str:
    """Replace each control character except tab, CR and LF with a space, for formats that have no escapes."""
    return _CONTROL_CHARACTER.sub(" ", text)


def escape_json_controls(serialized: str) -> str:
    """Escape the unsafe characters in serialized JSON or Turtle. The result parses to the same value."""
    return _UNSAFE_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", serialized)


def escape_xml_controls(serialized: str) -> str:
    """Escape the unsafe characters in serialized XML. The result parses to the same value."""
    return _UNSAFE_CHARACTER.sub(lambda match: f"&#{ord(match[0])};", serialized)
