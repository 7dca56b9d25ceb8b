import gc

from crossclaim.domain.inputs import CheckRequest
from crossclaim.domain.text.caches import clear_text_caches
from crossclaim.usecases.checking.check_claim import ClaimChecker


def test_clear_text_caches_releases_all_references_to_checked_text(models):
    word, checker = "".join(["Xan", "thrope"]), ClaimChecker(models)
    texts = [f"The {word} ferry sank on Monday, and {count} people died, police said." for count in (3, 12)]
    checker.check_claim(CheckRequest(claim=f"12 people died when the {word} boat sank.", texts=texts))
    del texts

    def count_references():
        gc.collect()
        containers = gc.get_objects()
        # The garbage collector does not track tuples or dicts that contain only strings, so also search two levels of
        # untracked containers.
        for _ in range(2):
            containers += [
                item
                for item in gc.get_referents(*containers)
                if type(item) in (tuple, dict) and not gc.is_tracked(item)
            ]
        return sum(type(item) is str and item is not word and word in item for item in gc.get_referents(*containers))

    assert count_references()
    clear_text_caches()
    assert count_references() == 0
