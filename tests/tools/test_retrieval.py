import pytest

from hgivr_core.tools.retrieval import retrieve_passages

DOCUMENTS = "The shop opens at nine. The cups are Italian. The saucers are red."


def test_retrieve_passages_ranks_by_rare_terms():
    passages = retrieve_passages("Where is the cup from?", DOCUMENTS)
    assert [passage.text for passage in passages] == ["The cups are Italian."]


@pytest.mark.parametrize(("query", "documents"), [("zebra", DOCUMENTS), ("cup", "")])
def test_retrieve_passages_returns_nothing_without_match(query, documents):
    assert retrieve_passages(query, documents) == ()
