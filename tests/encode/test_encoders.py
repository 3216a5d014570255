import platform
import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoConfig, AutoModel, AutoTokenizer, BertModel

from graphfnd.encode import frozen, tfidf, transformer
from graphfnd.encode.encoders import Encoders
from graphfnd.encode.ngrams import character_counts, word_counts
from graphfnd.encode.pretrained import TextModel
from graphfnd.encode.sentences import first_sentences
from graphfnd.place import Place
from tests.helpers import sample


def test_text_vectors_agree_with_transformers_and_ignore_their_batch(encoder):
    texts, model = sample()[0]["title"].to_list()[:60], TextModel(encoder, 64)
    tokens = AutoTokenizer.from_pretrained(encoder)(texts, padding=True, return_tensors="pt")
    states = AutoModel.from_pretrained(encoder)(**tokens).last_hidden_state.detach()
    mask = tokens["attention_mask"][..., None]
    together = transformer.encode(texts, model, "cpu")
    np.testing.assert_allclose(together, (states * mask).sum(1) / mask.sum(1), atol=0.03)
    np.testing.assert_allclose(transformer.encode(texts[:1], model, "cpu"), together[:1], atol=1e-3)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="only x86 multiplies in integers")
def test_integers_stay_close_to_floats_and_ignore_their_batch(encoder):
    network, ids = AutoModel.from_pretrained(encoder), torch.arange(5, 65).view(6, 10)
    with torch.no_grad():
        for linear in (module for module in network.modules() if isinstance(module, torch.nn.Linear)):
            linear.weight *= 10  # or the residuals would hide any error
        exact = network(ids).last_hidden_state
        frozen.use_integers(network)
        together, alone = network(ids).last_hidden_state, network(ids[:1]).last_hidden_state
    assert not torch.equal(together, exact) and torch.cosine_similarity(together, exact, -1).min() > 0.995
    torch.testing.assert_close(alone, together[:1])


def test_batches_side_by_side_give_the_same_and_leave_the_threads_as_they_were(encoder):
    texts, model, before = sample()[0]["title"].to_list(), TextModel(encoder, 64), torch.get_num_threads()
    expected = transformer.encode(texts, model, "cpu")
    torch.set_num_threads(3)
    try:
        np.testing.assert_allclose(transformer.encode(texts, model, "cpu"), expected, atol=1e-3)
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(before)


def test_only_the_named_layers_run_and_have_vectors_of_their_own(encoder, tmp_path):
    deep, tokenizer = (
        BertModel(AutoConfig.from_pretrained(encoder, num_hidden_layers=3)),
        AutoTokenizer.from_pretrained(encoder),
    )
    for linear in (module for module in deep.modules() if isinstance(module, torch.nn.Linear)):
        torch.nn.init.normal_(linear.weight, std=0.1)
    for part in (deep, tokenizer):
        part.save_pretrained(tmp_path)
    states = deep.eval()(**tokenizer("some words", return_tensors="pt"), output_hidden_states=True).hidden_states
    for suffix, layer in ((":1", 1), ("#mean:2", 2), ("", 3), (":9", 3)):
        found = Encoders(Place(str(tmp_path))).texts(["some words"], TextModel(f"{tmp_path}{suffix}", 64))
        np.testing.assert_allclose(found, states[layer].mean(1).detach(), atol=0.03)


def test_known_grams_are_picked_alike_for_few_texts_and_many(monkeypatch):
    counts = word_counts(["", *sample()[0]["text"][:40]], 3000)
    fitted = tfidf.Tfidf.fit(counts[:20])
    few = fitted(counts)
    monkeypatch.setattr(tfidf, "_FEW", 0)
    assert few.nnz and (few != fitted(counts)).nnz == 0


def test_each_distinct_text_is_encoded_once(encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHFND_CACHE", str(tmp_path))
    seen, encode = [], transformer.encode
    monkeypatch.setattr(transformer, "encode", lambda texts, *rest: seen.extend(texts) or encode(texts, *rest))
    first = Encoders(Place(str(tmp_path))).texts(["b", "a", "b"], TextModel(encoder, 64))
    second = Encoders(Place(str(tmp_path))).texts(["a", "c"], TextModel(encoder, 64))
    Encoders(Place(str(tmp_path))).texts(["a"], TextModel(encoder, 32))
    assert seen == ["a", "b", "c", "a"] and (first[1] == second[0]).all()


def test_sentences():
    text = "A title\nMr. J. Doe left at 3.30 today. “Why?” she asked.\n\n他走了。真的吗？是"
    assert first_sentences(text, 9) == [
        "A title",
        "Mr. J. Doe left at 3.30 today.",
        "“Why?”",
        "she asked.",
        "他走了。",
        "真的吗？",
        "是",
    ]


@given(st.lists(st.text("abé !两个", max_size=25), min_size=1, max_size=4))
def test_hashed_counts_match_plain_counting(texts):
    for text, words, runs in zip(
        texts, word_counts(texts, 99).tolil().data, character_counts(texts, 99).tolil().data, strict=True
    ):
        tokens, spaced = re.findall(r"[abé]+|\S", text), re.sub(" +", " ", text)
        assert sorted(words) == sorted(Counter([*tokens, *pairwise(tokens)]).values())
        assert sorted(runs) == sorted(
            Counter(spaced[i : i + n] for n in (3, 4, 5) for i in range(len(spaced) - n + 1)).values()
        )
