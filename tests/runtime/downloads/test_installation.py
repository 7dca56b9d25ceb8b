import hashlib
import json
import os
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import crossclaim
from crossclaim.runtime.downloads.maven import fetch_jars
from crossclaim.runtime.processes.neo4j_server import find_java
from tests.support.processes import run_cli

CHECKSUM_LINES = (Path(crossclaim.__file__).parent / "runtime/processes/neo4j.sha256").read_text().splitlines()
SMALL_JAR_SHA256, SMALL_JAR_COORDINATES = next(line for line in CHECKSUM_LINES if "reactive-streams" in line).split()


@pytest.mark.integration
def test_corrupted_jar_is_downloaded_again(tmp_path):
    (checksum_path := tmp_path / "one.sha256").write_text(f"{SMALL_JAR_SHA256} {SMALL_JAR_COORDINATES}")
    (jar_path,) = fetch_jars(checksum_path, tmp_path, "One").iterdir()
    jar_path.write_bytes(b"damaged")
    fetch_jars(checksum_path, tmp_path, "One")
    assert hashlib.sha256(jar_path.read_bytes()).hexdigest() == SMALL_JAR_SHA256


@pytest.mark.integration
def test_download_with_checksum_mismatch_is_discarded(tmp_path):
    (checksum_path := tmp_path / "one.sha256").write_text(f"{'0' * 64} {SMALL_JAR_COORDINATES}")
    with pytest.raises(crossclaim.UnavailableError, match="pinned SHA-256"):
        fetch_jars(checksum_path, tmp_path, "One")
    assert not list(tmp_path.glob("one-*/*.jar"))


def test_missing_java_prints_one_line_install_instruction(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    result = run_cli(tmp_path, "demo")
    (line,) = result.stderr.splitlines()
    assert (result.returncode, "apt install openjdk-25-jre-headless" in line) == (1, True)


def test_old_java_is_rejected_with_its_version(tmp_path, monkeypatch):
    (java_path := tmp_path / "java").write_text("#!/bin/sh\necho 'openjdk version \"21.0.4\" 2024-07-16' >&2")
    java_path.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(crossclaim.UnavailableError, match=r"needs Java 25 or later, and .*java is version 21"):
        find_java()


@pytest.mark.integration
def test_interrupted_model_download_raises_unavailable_error(tmp_path, site):
    revision, headers = "0" * 40, {"content-length": "1000", "etag": '"abc"', "x-repo-commit": "0" * 40}
    file_listing = json.dumps([{"type": "file", "path": "config.json", "size": 1000, "oid": "abc"}])
    site.routes |= {
        f"/api/models/a/b/revision/{revision}": json.dumps(
            {"id": "a/b", "sha": revision, "siblings": [{"rfilename": "config.json"}]}
        ),
        f"/api/models/a/b/tree/{revision}?recursive=true&expand=false": file_listing,
        f"/a/b/resolve/{revision}/config.json": (200, headers, ""),
    }
    code = f"""
import time, crossclaim
from crossclaim.runtime.downloads.pretrained import PretrainedModel
time.sleep = lambda _: None
try:
    PretrainedModel("a/b", "{revision}", "MIT", 1, 1).fetch_snapshot()
except crossclaim.UnavailableError as error:
    print(error)
"""
    environment = os.environ | {"HF_ENDPOINT": site.url, "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    result = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert "Could not download a/b" in result.stdout, result.stderr
    assert "complete message body" in result.stdout


def test_every_imported_library_is_declared():
    graph = grimp.build_graph("crossclaim", include_external_packages=True, cache_dir=None)
    libraries = {name for name in graph.modules if "." not in name} - {"crossclaim", *sys.stdlib_module_names}
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())
    dependencies = {
        canonicalize_name(Requirement(requirement).name) for requirement in project["project"]["dependencies"]
    }
    distributions_by_module = packages_distributions()
    undeclared_libraries = {
        name
        for name in libraries
        if not dependencies & set(map(canonicalize_name, distributions_by_module.get(name, ())))
    }
    # spaCy is used only to prepare training labels, and is installed manually for that.
    assert undeclared_libraries == {"spacy"}


def test_onnx_runtime_creates_no_device_id_for_telemetry(tmp_path, models):
    code = f"""
from crossclaim.models.backbones.query_embedder import Path, QueryEmbedder
QueryEmbedder(Path({str(models.settings.cache)!r})).embed_texts(['a'])
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_", "CI"))}
    subprocess.run([sys.executable, "-c", code], env=environment | {"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []
