from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from forklore.sim.analysis.statistics import quantiles
from forklore.sim.analysis.statistics.tally import Tally

SMALL = st.integers(-3, 3).map(float)


@given(
    st.lists(
        st.lists(SMALL, min_size=5)
        | st.lists(st.sampled_from([0.0, 1.0]))
        | st.lists(SMALL | st.sampled_from([0.5, np.nan, 1e30])),
        max_size=4,
    )
)
def test_a_tally_counts_as_a_counter_does(chunks):
    tally, every = Tally(), []
    for chunk in chunks:
        tally.add(np.array(chunk), len(every))
        every += chunk
    present = [value for value in every if not np.isnan(value)]
    assert (tally.counts, tally.missing) == (Counter(present), len(every) - len(present))
    assert all(type(value) is float for value in tally.counts)
    if present:
        ends = [(end, every.index(end)) for end in (min(present), max(present))]
        assert [tally.lowest, tally.highest] == ends


@pytest.mark.parametrize("p", [0.025, 0.975, 1 - 1e-8])
@pytest.mark.parametrize("n", [500, 10**7])
def test_the_quantiles_that_do_without_scipy_agree_with_it(n, p):
    assert quantiles.student(n, p) == pytest.approx(stats.t.ppf(p, n), rel=1e-9)
    for a, b in ((1, n), (n, 1)):
        assert quantiles.beta(a, b, p) == pytest.approx(stats.beta.ppf(p, a, b), rel=1e-9)
