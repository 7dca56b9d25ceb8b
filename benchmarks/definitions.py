"""Time path search in memory against one Cypher query for each hop, and the time that paths add to a check."""

import tempfile
from functools import partial
from pathlib import Path

import crossclaim
from benchmarks.harness.timing import print_metrics, run_timed
from crossclaim.domain.definitions.synsets import Lemma, Synset
from crossclaim.graphdb.definitions.synsets import get_synsets, list_lemma_senses
from crossclaim.graphdb.store import GraphStore
from crossclaim.models.definitions.lexicon import Lexicon
from crossclaim.models.definitions.navigation import Navigator, SearchLimits, SearchPath
from crossclaim.models.loader import Models
from crossclaim.runtime import locks
from crossclaim.runtime.home import HomePaths, read_json
from crossclaim.runtime.settings import load_settings
from crossclaim.training.corpora import read_records
from crossclaim.training.scoring.path_scores import load_word_pairs
from crossclaim.usecases.definitions.justify import Dictionary

CLAIM_COUNT = 40


class CypherLexicon(Lexicon):
    """A `Lexicon` that fetches a lemma's senses, or a synset with its roles and links, with one Cypher query.

    The results are cached for the duration of one search.
    """

    store: GraphStore
    query_cache: dict

    def get_synset(self, synset_id: str) -> Synset:
        if synset_id not in self.query_cache:
            self.query_cache |= self.store.execute_read(get_synsets, [synset_id])
        return self.query_cache[synset_id]

    def get_senses(self, lemma: Lemma) -> list[tuple[str, int]]:
        if lemma not in self.query_cache:
            self.query_cache[lemma] = self.store.execute_read(list_lemma_senses, [lemma])
        return self.query_cache[lemma]


def search_path_costs(lexicon: Lexicon, models: Models, pairs: list[tuple[Lemma, Lemma]]) -> list[list[float]]:
    """Return the costs of the best paths for each (source, target) in `pairs`."""
    settings = load_settings()
    limits = SearchLimits(settings.path_threshold, settings.path_length, settings.path_count)

    def search_paths(source: Lemma, target: Lemma) -> list[SearchPath]:
        lexicon.query_cache = {}
        navigator = Navigator(lexicon, models.relatedness, limits)
        source_senses, target_senses = navigator.get_sense_costs(source), navigator.get_sense_costs(target)
        return navigator.search_paths(source, source_senses, target, target_senses, max_path_cost=3)

    return [[round(path.cost, 6) for path in search_paths(*pair)] for pair in pairs]


def measure_navigation(models: Models, store: GraphStore) -> dict[str, object]:
    """Time the path search in memory and through Cypher.

    Word vectors are cached in both runs. The in-memory run parses every WordNet entry for the first time.
    """

    def find_last_noun(text: str) -> Lemma | None:
        lemmas = (models.lexicon.find_lemma(word, "n") for word in text.lower().strip(".").split()[::-1])
        return next(filter(None, lemmas), None)

    noun_pairs = [
        (find_last_noun(pair["documents"][0]["text"]), find_last_noun(pair["hypothesis"])) for pair in load_word_pairs()
    ]
    pairs = [(left, right) for left, right in noun_pairs if left and right and left != right]
    cypher_lexicon = CypherLexicon(models.wordnet, models.role_labels_path)
    cypher_lexicon.store = store
    for lexicon in (cypher_lexicon, models.lexicon):
        search_path_costs(lexicon, models, pairs)
    cypher_seconds, cypher_costs = run_timed(partial(search_path_costs, cypher_lexicon, models, pairs))
    memory_seconds, memory_costs = run_timed(partial(search_path_costs, Models(load_settings()).lexicon, models, pairs))
    return {
        "searches": len(pairs),
        "same_result": sum(left == right for left, right in zip(memory_costs, cypher_costs, strict=True)),
        "memory_ms": round(1000 * memory_seconds / len(pairs), 2),
        "cypher_ms": round(1000 * cypher_seconds / len(pairs), 2),
        "ratio": round(cypher_seconds / memory_seconds, 1),
    }


def measure_path_overhead(data_directory: Path, set_name: str, models: Models) -> dict[str, object]:
    """Return the time per claim of the verdict and of its definition paths.

    Parsing the documents is not timed, as for stored documents. Each claim is new, so its word vectors are not cached.
    """
    dictionary, verdict_durations, path_durations = Dictionary(models), [], []
    for record in read_records(data_directory, f"claims/{set_name}")[: 3 * (CLAIM_COUNT + 1) : 3]:
        graphs = [models.analyze_text(document["text"]) for document in record["documents"]]

        def predict_verdict(claim: str = record["hypothesis"], graphs: list = graphs) -> object:
            return models.verdict_model.predict_verdict(models.build_claim(claim), graphs, range(len(graphs)))

        seconds, verdict = run_timed(predict_verdict)
        verdict_durations.append(seconds)
        path_durations.append(run_timed(partial(dictionary.justify_verdict, verdict))[0])
    verdict_seconds, path_seconds = sum(verdict_durations[1:]), sum(path_durations[1:])
    return {
        "set": set_name,
        "check_ms": round(1000 * verdict_seconds / CLAIM_COUNT),
        "paths_ms": round(1000 * path_seconds / CLAIM_COUNT),
        "added": round(path_seconds / verdict_seconds, 2),
    }


def main(data_directory: Path, _work_directory: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        home_paths = HomePaths(Path(temporary_directory))
        with crossclaim.open(home_paths.root) as store:
            print_metrics(load_seconds=round(run_timed(store.dictionary.load)[0]))
            graph_store = GraphStore.open_database(load_settings(**read_json(home_paths.endpoint_file)["services"]))
            print_metrics(**measure_navigation(Models(load_settings()), graph_store))
            graph_store.close()
        locks.acquire_lock(home_paths.supervisor_lock).close()
    for set_name in ("crossnews.dev", "ghs.test"):
        print_metrics(**measure_path_overhead(data_directory, set_name, Models(load_settings())))
