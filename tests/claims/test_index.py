import random

import numpy as np
import polars as pl
import pytest

from graphfnd.claims.index import Index
from graphfnd.encode import likeness
from graphfnd.encode.encoders import Encoders
from graphfnd.place import Place

draw = random.Random(0)
WORDS = ["".join(draw.choices("abcdefghijklmnop", k=5)) for _ in range(400)]
TEXTS = pl.Series([" ".join(draw.sample(WORDS, 9)) for _ in range(300)])


@pytest.fixture
def opened(tmp_path, encoder):
    def index(numbers):
        own, read = Index(tmp_path / "index", encoder, Encoders(Place(str(tmp_path)))), []
        own.hold(pl.Series(numbers), lambda wanted: read.extend(wanted) or TEXTS[wanted])
        return own, read

    return index


def test_the_index_finds_what_comparing_every_pair_finds(opened):
    index, _ = opened(range(300))
    queries = index.leads(TEXTS[:40].str.slice(12))
    places, alike = index.search(queries)
    stored = index.leads(TEXTS)
    idf = 1 + np.log(301 / (1 + (stored.terms > 0).sum(axis=0)))
    every = queries.weighted(idf).likeness(stored.weighted(idf), np.tile(np.arange(300), (40, 1)))
    assert places[:, 0].tolist() == list(range(40))
    assert np.allclose(alike[:, 0], every.max(1), atol=1e-5)
    earlier = index.search(queries, before=np.arange(40))
    assert (earlier[0] < np.arange(40)[:, None])[np.isfinite(earlier[1])].all()


def test_the_index_reads_only_new_texts_and_outlives_damage(opened, tmp_path):
    opened(range(20))
    index, read = opened(range(10, 23))
    assert (read, index.wordings.tolist()) == ([20, 21, 22], list(range(10, 23)))
    assert index.wordings[index.search(index.leads(TEXTS[21:22]))[0][0, 0]] == 21
    (tmp_path / "index").write_bytes(b"damaged")
    assert opened(range(3))[1] == [0, 1, 2]


def test_links_signatures_and_tags_are_no_part_of_a_wording():
    told = ["RT @a: The dam broke at #OldNorthMill http://t.example/1 — Ann (@ann) May 1, 2020", "大坝 broke"]
    assert likeness.plain(told).to_list() == ["The dam broke at Old North Mill  — Ann", "大坝 broke"]
