import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from crossclaim.cli.main import COMMANDS, load_command, main
from tests.support.processes import run_cli, wait_for_shutdown

FRENCH_TEXT = "Le pont s'est effondré lundi. Deux conducteurs ont été blessés."


def parse_json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.integration
def test_demo_prints_event_and_three_verdicts_using_separate_store(tmp_path):
    result = run_cli(tmp_path, "demo")
    wait_for_shutdown(tmp_path / "demo")
    assert result.returncode == 0, result.stderr
    assert "5 reports in de, en, es, ru, zh" in result.stdout
    assert [line.split(" (")[0].strip() for line in result.stdout.splitlines() if "(entailment " in line] == [
        "SUPPORTED",
        "CONTRADICTED",
        "LEFT OPEN",
    ]
    contradicting_evidence = result.stdout.partition("CONTRADICTED")[2].splitlines()[1]
    assert any(
        phrase in contradicting_evidence
        for phrase in ("Nobody was killed", "没有造成人员死亡", "No hubo", "Никто не погиб")
    )
    assert [path.name for path in tmp_path.iterdir()] == ["demo"]


def test_ingest_reports_invalid_record_and_adds_valid_ones(server, store, tmp_path):
    (records_path := tmp_path / "a.jsonl").write_text('{"id": "good", "text": "It rained."}\n{"id": "bad"}\n')
    (text_path := tmp_path / "b.txt").write_text(FRENCH_TEXT)
    result = run_cli(server.home_paths.root, "ingest", records_path, text_path, "--json")
    assert (result.returncode, result.stderr) == (
        1,
        f"{records_path}:2: text is missing; if it has another name, give --column text=NAME\n",
    )
    assert parse_json_lines(result) == [{"added": 2, "updated": 0, "unchanged": 0, "failed": 1}]
    exported_document = parse_json_lines(run_cli(server.home_paths.root, "export", "documents"))[-1]
    assert " ".join(exported_document) == "id event language title text published source url copy_of edu_count"
    assert (exported_document["language"], exported_document["text"], exported_document["edu_count"]) == (
        "fr",
        FRENCH_TEXT,
        2,
    )


def test_check_accepts_multiple_events(server, store):
    event_ids = [event.id for event in store.events()]
    (verdict,) = parse_json_lines(
        run_cli(server.home_paths.root, "check", "The painting was stolen in 1998.", "--event", *event_ids, "--json")
    )
    assert verdict["label"] == "entailment"
    assert verdict["evidence"][0]["document"].startswith("sample-museum")


@pytest.mark.parametrize("has_server", [False, True])
def test_check_against_file_prints_evidence_without_control_characters(server, tmp_path, has_server):
    (text_path := tmp_path / "report.txt").write_text(FRENCH_TEXT.replace("blessés", "blessés\x07"))
    result = run_cli(
        server.home_paths.root if has_server else tmp_path / "home",
        "check",
        "Two drivers were hurt.",
        "--file",
        text_path,
    )
    assert "SUPPORTED" in result.stdout
    assert "[1] Deux conducteurs ont été blessés" in result.stdout
    assert "\x07" not in result.stdout
    assert not (tmp_path / "home").exists()


@pytest.mark.integration
def test_check_batch_prints_verdict_for_each_valid_line(tmp_path):
    valid_record = {
        "id": 5,
        "hypothesis": "Two drivers were hurt.",
        "documents": [{"text": "Prices rose."}, {"text": FRENCH_TEXT}],
    }
    (batch_path := tmp_path / "claims.jsonl").write_text('{"id": 4, "documents": []}\n' + json.dumps(valid_record))
    result = CliRunner().invoke(main, ["check", "--batch", str(batch_path)])
    (verdict,) = parse_json_lines(result)
    assert (result.exit_code, result.stderr) == (1, f"{batch_path}:1: hypothesis is missing\n")
    assert " ".join(verdict) == "id label probabilities disputed evidence justification"
    assert (verdict["id"], verdict["label"], verdict["evidence"]) == (5, "entailment", [[1, 30, 63]])


@pytest.mark.integration
def test_parse_prints_tree_and_batch_parse_prints_rst_json(tmp_path):
    text = "We left because it rained."
    (tmp_path / "a.txt").write_text(text)
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "x", "text": text}))
    output = CliRunner().invoke(main, ["parse", str(tmp_path / "a.txt")]).stdout
    assert output == "causal\n  N [1] We left\n  S [2] because it rained.\n"
    assert parse_json_lines(CliRunner().invoke(main, ["parse", "--batch", str(tmp_path / "a.jsonl")])) == [
        {"id": "x", "language": "en", "text": text, "edus": [[0, 7], [8, 26]], "nodes": [[0, 1, 2, "NS", "causal"]]}
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        ["check"],
        ["check", "two", "words"],
        ["check", " "],
        ["check", "a", "--event", "e", "--file", "f"],
        ["parse"],
        ["ingest"],
        ["ingest", "a.txt", "--encoding", "nonsense"],
    ],
)
def test_usage_error_exits_with_code_2(arguments):
    assert CliRunner().invoke(main, arguments).exit_code == 2


def test_serving_on_non_loopback_address_requires_key():
    result = CliRunner().invoke(main, ["serve", "--host", "0.0.0.0"])
    assert (result.exit_code, "CROSSCLAIM_API_KEY" in result.stderr) == (1, True)


def test_store_commands_do_not_import_torch(server):
    code = "import sys, crossclaim.cli.main; list(crossclaim.open(sys.argv[1]).events())"
    code += "; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, server.home_paths.root]).returncode == 0


def test_event_commands_query_and_edit_event(server, store, monkeypatch):
    monkeypatch.setenv("CROSSCLAIM_HOME", str(server.home_paths.root))

    def invoke_cli(*arguments):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    texts = [
        "Police said that the dam burst on 3 May 2021 because it had rained.",
        "Engineers opened the gates to lower the lake.",
    ]
    store.ingest([{"id": f"d{index}", "text": text, "event": "dam"} for index, text in enumerate(texts)])
    assert invoke_cli("event", "who", "dam").stdout.startswith("Police said\n")
    assert "purpose: to lower the lake." in invoke_cli("event", "why", "dam").stdout
    assert parse_json_lines(invoke_cli("event", "timeline", "dam", "--json"))[0]["date"] == "2021-05-03"
    assert len(parse_json_lines(invoke_cli("event", "exclusives", "dam", "--json"))) == 2
    assert len(parse_json_lines(invoke_cli("event", "summary", "dam", "--json", "--limit", "1"))) == 1
    assert (
        parse_json_lines(invoke_cli("event", "subgraph", "dam", "--relation", "purpose"))[0]["edges"][0]["relation"]
        == "purpose"
    )
    assert invoke_cli("passages", "Ingenieure öffneten die Tore", "--language", "en").stdout.startswith(texts[1])
    assert invoke_cli("events", "--since", "2030-01-01").stderr == "The date filter left out 2 undated reports.\n"
    assert "<segment" in invoke_cli("export", "rs3", "d0").stdout

    (split_event,) = parse_json_lines(invoke_cli("event", "split", "dam", "d1", "--json"))
    invoke_cli("event", "merge", "dam", split_event["id"])
    invoke_cli("event", "rename", split_event["id"], "The dam")
    assert invoke_cli("event", "show", "dam").stdout.startswith("The dam\n  dam: 2 reports in en")


def test_commands_export_html_csv_and_graphml(server, store, tmp_path):
    home_directory, event_id, html_path = (
        server.home_paths.root,
        store.document("sample-ferry-en").event,
        tmp_path / "checked.html",
    )
    assert (
        run_cli(
            home_directory, "check", "The ferry had 212 passengers.", "--language", "en", "--html", html_path
        ).returncode
        == 0
    )
    assert all(
        fragment in html_path.read_text()
        for fragment in ("<mark>A ferry with 212", "published 2026-03-14", "Model: Cross")
    )
    record = {"hypothesis": "It rained.", "documents": [{"text": "It poured."}]}
    (batch_path := tmp_path / "a.jsonl").write_text(
        "\n".join(json.dumps(record | {"id": index}) for index in range(2)) + "\nbad"
    )
    assert run_cli(home_directory, "check", "--batch", batch_path, "--html", html_path).returncode == 1
    assert html_path.read_text().count("<mark>It poured.</mark>") == 2
    csv_lines = run_cli(home_directory, "events", "--csv").stdout.splitlines()
    assert (csv_lines[0][:14], len(csv_lines)) == ('\ufeff"id","title",', 1 + len(list(store.events())))
    assert run_cli(home_directory, "event", "subgraph", event_id, "--graphml").stdout.count("<node ") == len(
        store.event(event_id).subgraph()["nodes"]
    )


@pytest.mark.parametrize("name", COMMANDS)
def test_listed_summary_equals_the_help_of_the_loaded_command(name):
    command = load_command(name)
    assert (command.name, command.get_short_help_str(200)) == (name, COMMANDS[name][1])


def test_misspelled_command_gets_a_suggestion():
    result = CliRunner().invoke(main, ["chek"])
    assert (result.exit_code, "'check'" in result.stderr) == (2, True)
