import numpy as np
import pytest

from crossclaim.graphdb import search


def test_low_ranked_keyword_hits_require_half_of_the_keys(tx, monkeypatch):
    monkeypatch.setattr(search, "_MAX_ANY_KEY_HIT_COUNT", 0)
    vector = np.array(tx.run("MATCH (d:Document {id: 'sample-ferry-en'}) RETURN d.vector").value()[0])
    monkeypatch.setattr(search, "_INDEXED_VECTOR_SEARCH", search._INDEXED_VECTOR_SEARCH + " WHERE false")
    hit_lists = [
        search.search_documents(tx, vector, keys, 50, count_shared_keys=True)
        for keys in (["212", "qqq"], ["212", "qqq", "zzz"])
    ]
    assert {hit.shared_key_count for hit in hit_lists[0]} == {1}
    assert next(hit.cosine for hit in hit_lists[0] if hit.id == "sample-ferry-en") == pytest.approx(1, abs=1e-4)
    assert hit_lists[1] == []
