import re
from collections import Counter
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer

from graphfnd.encode import transformer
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
