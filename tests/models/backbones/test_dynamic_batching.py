"""Queued jobs share model calls, and each receives its own result or error."""

import threading
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossclaim.domain.errors import UnavailableError
from crossclaim.domain.inputs import CheckRequest
from crossclaim.models.backbones.dynamic_batching import DynamicBatcher, call_batched
from crossclaim.usecases.checking.check_claim import ClaimChecker
from tests.support.executors import block_executor

TEXTS = [
    "Oui.",
    "The bridge fell on Monday, after a barge had struck one of its piers in thick fog.",
    "Никто не погиб.",
]


def submit_together(jobs, get_batch_size=lambda: 16):
    batcher, release_event = DynamicBatcher(get_batch_size), threading.Event()
    block_executor(batcher, release_event)
    futures = [batcher.submit(job) for job in jobs]
    release_event.set()
    return futures


@given(st.lists(st.integers(0, 3), min_size=1, max_size=5))
def test_concurrent_jobs_share_batches_and_receive_separate_results(call_counts):
    batch_sizes = []

    def negate_values(values):
        batch_sizes.append(len(values))
        return [-value for value in values]

    def run_job(job_index, call_count):
        return [call_batched(negate_values, [job_index, call_index]) for call_index in range(call_count)]

    futures = submit_together([partial(run_job, *arguments) for arguments in enumerate(call_counts)])
    assert [future.result() for future in futures] == [
        [[-job_index, -call_index] for call_index in range(call_count)]
        for job_index, call_count in enumerate(call_counts)
    ]
    assert batch_sizes == [
        2 * sum(call_count > call_index for call_count in call_counts) for call_index in range(max(call_counts))
    ]


def test_jobs_run_one_at_a_time_if_the_batch_size_is_unavailable():
    def fail_device_selection():
        raise UnavailableError("No GPU.")

    futures = submit_together([partial(abs, -1), partial(abs, -2)], fail_device_selection)
    assert [future.result(timeout=10) for future in futures] == [1, 2]


def test_batched_checks_match_individual_checks_and_isolate_failures(models):
    checker = ClaimChecker(models)
    requests = [
        CheckRequest(claim=claim, texts=TEXTS) for claim in ("A bridge fell.", "Many died.", "It fell.\n" * 101)
    ]
    *futures, failed_future = submit_together([partial(checker.check_claim, request) for request in requests])
    assert "at most 100 sentences" in str(failed_future.exception())
    for request, verdict in zip(requests, [future.result() for future in futures], strict=False):
        assert verdict.probabilities == pytest.approx(checker.check_claim(request).probabilities, abs=0.02)
