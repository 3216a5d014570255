import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphfnd.scratch import pile
from graphfnd.spool import Spool

additions = st.lists(st.tuples(st.sampled_from("ab"), st.lists(st.text("xyz", max_size=3), max_size=20)), max_size=8)


@given(additions, st.sampled_from([1, 60, 10**6]))
def test_every_row_comes_back_once_in_order_and_beside_those_with_its_key(added, part_bytes):
    expected, found, part_of = {}, {}, {}
    with pytest.MonkeyPatch.context() as patch, pile() as disk:
        spool = Spool({"a": "key", "b": "key"}, disk)
        patch.setattr("graphfnd.spool.PART_BYTES", part_bytes)
        for turn, (table, keys) in enumerate(added):
            spool.add(table, pl.DataFrame({"key": keys}, {"key": pl.String}).with_columns(turn=turn))
            for key in keys:
                expected.setdefault((table, key), []).append(turn)
        assert sum(rows.height for rows in spool.peek("a")) == sum(len(keys) for table, keys in added if table == "a")
        for number, part in enumerate(spool.drain()):
            for table, rows in part.items():
                for key, turn in rows.rows():
                    assert part_of.setdefault(key, number) == number
                    found.setdefault((table, key), []).append(turn)
    assert found == expected
