"""Load WordNet's definition graph into Neo4j in atomic steps, so that an interrupted load can resume."""

import asyncio
import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial

from crossclaim.domain.definitions.synsets import Lemma
from crossclaim.domain.errors import UnavailableError
from crossclaim.graphdb.definitions.dictionary import get_dictionary_progress, set_dictionary_progress
from crossclaim.graphdb.definitions.synsets import create_synset_pointers, create_synsets, merge_lemmas
from crossclaim.graphdb.store import GraphStore, Transaction
from crossclaim.models.definitions.lexicon import Lexicon

log = logging.getLogger(__name__)

LoadStep = Callable[[Transaction], None]

# Progress is stored as a count of steps, so changing a batch size needs a migration.
_LEMMA_BATCH_SIZE = 10_000
_SYNSET_BATCH_SIZE = 2_000
_POINTER_BATCH_SIZE = 8_000


class DictionaryLoader:
    """Loads the dictionary on a background thread. If several processes do so at once, each step runs once."""

    def __init__(self, store: GraphStore, get_lexicon: Callable[[], Lexicon]) -> None:
        self._store, self._get_lexicon = store, get_lexicon
        self._load_lock = threading.Lock()
        self._loaded_event = threading.Event()
        self._has_failed = False

    def resume_loading(self) -> None:
        """Continue an interrupted load. Do nothing if loading was never requested."""
        if self._store.execute_read(get_dictionary_progress):
            self.start_loading()

    def start_loading(self) -> float:
        """Start loading unless it is complete or running, and return the fraction of completed steps."""
        if self._has_failed:
            self._has_failed = False
            raise UnavailableError("The dictionary could not be loaded. The server's log has the details.")
        completed_count, step_count = self._store.execute_read(get_dictionary_progress) or (0, 1)
        if completed_count == step_count:
            self._loaded_event.set()
        elif self._load_lock.acquire(blocking=False):
            threading.Thread(target=self._run_steps, daemon=True).start()
        return completed_count / step_count

    async def wait_until_loaded(self) -> None:
        """Start loading if needed and poll until it is complete, occupying no thread between polls."""
        while not self._loaded_event.is_set():
            if await asyncio.to_thread(self.start_loading) < 1:
                await asyncio.sleep(0.5)

    def _run_steps(self) -> None:
        try:
            completed_count = self._store.execute_dictionary_write(_begin_loading)
            step_factories = _list_step_factories(self._get_lexicon())
            step_count = len(step_factories)
            with ThreadPoolExecutor(1) as executor:
                prepare_step = lru_cache(2)(lambda index: executor.submit(step_factories[min(index, step_count - 1)]))
                while completed_count < step_count:
                    step = prepare_step(completed_count).result()
                    # Parse the next step's entries while Neo4j writes the current step.
                    prepare_step(completed_count + 1)
                    run_step = partial(_run_step, step, completed_count, step_count)
                    completed_count = self._store.execute_dictionary_write(run_step)
            self._loaded_event.set()
        except Exception:
            log.exception("Loading the dictionary failed")
            self._has_failed = True
        finally:
            self._load_lock.release()


def _begin_loading(tx: Transaction) -> int:
    """Record that loading was requested, and return the number of completed steps."""
    completed_count, step_count = get_dictionary_progress(tx) or (0, 1)
    set_dictionary_progress(tx, completed_count, step_count)
    return completed_count


def _run_step(step: LoadStep, step_index: int, step_count: int, tx: Transaction) -> int:
    """Run `step`, unless another process already has. Return the number of completed steps."""
    completed_count = _begin_loading(tx)
    if completed_count == step_index:
        step(tx)
        set_dictionary_progress(tx, completed_count + 1, step_count)
    return max(completed_count, step_index + 1)


def _list_step_factories(lexicon: Lexicon) -> list[Callable[[], LoadStep]]:
    """Return a function for each step, which parses the step's entries and returns the step."""
    wordnet = lexicon.wordnet
    lemmas, synset_ids = wordnet.list_lemmas(), wordnet.list_synset_ids()

    def build_lemma_step(start: int) -> LoadStep:
        return partial(merge_lemmas, lemmas=lemmas[start : start + _LEMMA_BATCH_SIZE])

    def list_senses(synset_id: str, words: Sequence[str]) -> list[tuple[Lemma, int, int]]:
        synset_lemmas = dict.fromkeys(Lemma(word.lower(), synset_id[-1]) for word in words)
        return [
            (lemma, rank, count)
            for lemma in synset_lemmas
            for rank, (sense_id, count) in enumerate(wordnet.get_senses(lemma), 1)
            if sense_id == synset_id
        ]

    def build_synset_step(start: int) -> LoadStep:
        batch = [lexicon.get_synset(synset_id) for synset_id in synset_ids[start : start + _SYNSET_BATCH_SIZE]]
        return partial(create_synsets, synsets=batch, senses=[list_senses(synset.id, synset.words) for synset in batch])

    def build_pointer_step(start: int) -> LoadStep:
        batch = [wordnet.get_synset(synset_id) for synset_id in synset_ids[start : start + _POINTER_BATCH_SIZE]]
        return partial(create_synset_pointers, synsets=batch)

    stages = (
        (build_lemma_step, len(lemmas), _LEMMA_BATCH_SIZE),
        (build_synset_step, len(synset_ids), _SYNSET_BATCH_SIZE),
        (build_pointer_step, len(synset_ids), _POINTER_BATCH_SIZE),
    )
    return [
        partial(build_step, start) for build_step, count, batch_size in stages for start in range(0, count, batch_size)
    ]
