"""Tests of the code examples and links in README.md and docs/."""

import re
from pathlib import Path

import pytest

REPOSITORY_ROOT = Path(__file__).parent.parent


def extract_code_blocks(language):
    paths = [REPOSITORY_ROOT / "README.md", *sorted((REPOSITORY_ROOT / "docs").glob("*.md"))]
    return [
        code for path in paths for code in re.findall(rf"```{language}\n(.*?)```", path.read_text("utf-8"), re.DOTALL)
    ]


@pytest.mark.parametrize("query", extract_code_blocks("graphql"), ids=lambda query: re.search(r"(\w+)\(", query)[1])
def test_graphql_example_returns_non_empty_data(store, query):
    assert all(value not in (None, [], {"nodes": []}) for value in store.query(query).values())


@pytest.mark.parametrize("code", extract_code_blocks("python"), ids=["readme", "commands"])
def test_python_example_prints_documented_output(server, monkeypatch, capsys, code):
    monkeypatch.setenv("CROSSCLAIM_HOME", str(server.home_paths.root))
    exec(code, {})
    output = capsys.readouterr().out
    assert "entailment" in output
    assert all(comment in output for comment in re.findall(r"print\(.*\)  # (.*)", code))


@pytest.mark.parametrize(
    "path",
    [REPOSITORY_ROOT / "README.md", *sorted((REPOSITORY_ROOT / "docs").glob("*.md"))],
    ids=lambda path: path.stem,
)
def test_relative_links_resolve_to_files_and_headings(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        text = (path.parent / target if target else path).read_text("utf-8")
        anchors = (
            re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in re.findall(r"(?m)^#+ (.*)", text)
        )
        assert not anchor or anchor in anchors
