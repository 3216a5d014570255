import tracemalloc

import numpy as np
import pytest

from graphfnd.active import selectors
from graphfnd.active.selectors import SELECTORS, Ask
from tests.active import loops


@pytest.mark.parametrize("name", SELECTORS)
@pytest.mark.parametrize("size", [1, 3, 200])
def test_a_selector_ranks_every_candidate_once_and_repeatably(name, size):
    candidates = loops.made_up_candidates(size)
    ranking = SELECTORS[name](candidates, Ask(5, seed=3))
    assert sorted(ranking) == list(range(size))
    assert (ranking == SELECTORS[name](candidates, Ask(5, seed=3))).all()


@pytest.mark.parametrize("name", ["lus", "mdc", "lus-mdc", "entropy", "clue"])
@pytest.mark.parametrize("seed", [0, 1])
def test_a_selector_agrees_with_its_plain_loop(name, seed):
    candidates, ask = loops.made_up_candidates(300, seed=seed), Ask(12, seed, widen=3)
    plain = getattr(loops, name.replace("-", "_"))(candidates, ask)
    assert set(SELECTORS[name](candidates, ask)[:12]) == set(plain[:12])


def test_the_scores_behind_lus_and_mdc_agree_too():
    candidates = loops.made_up_candidates(300)
    np.testing.assert_allclose(selectors.least_disagreement(candidates, 0), loops.least_disagreement(candidates, 0))
    np.testing.assert_allclose(selectors.diversity(candidates), loops.diversity(candidates), atol=1e-5)


@pytest.mark.parametrize("name", ["lus-mdc", "mdc"])
def test_a_pool_of_100_000_needs_no_pair_matrix(name):
    candidates = loops.made_up_candidates(100_000)
    tracemalloc.start()
    SELECTORS[name](candidates, Ask(2000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * candidates.inputs.nbytes
