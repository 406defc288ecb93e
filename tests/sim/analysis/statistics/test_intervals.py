import numpy as np
import pytest
from scipy import stats

from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.tally import Tally


@pytest.mark.parametrize(
    ("wins", "alpha", "method"), [(3, 0.05, "exact"), (45, 0.05, "wilson"), (45, 0.004, "exact")]
)
def test_a_rate_has_a_binomial_interval(wins, alpha, method):
    _, *ends = intervals.mean(Tally({0: 100 - wins, 1: wins}), alpha)
    assert ends == pytest.approx(stats.binomtest(wins, 100).proportion_ci(1 - alpha, method))


def test_a_symmetric_sample_has_students_interval():
    values = np.arange(50.0)
    _, *ends = intervals.mean(Tally.of(values), 0.05)
    assert ends == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


@pytest.mark.parametrize("percent", [5, 50, 95])
def test_a_percentile_has_the_order_statistics_interval(percent):
    values = np.arange(300.0)
    _, *ends = intervals.percentile(Tally.of(values), percent, 0.05)
    assert ends == list(stats.quantile_test(values, p=percent / 100).confidence_interval())


def test_too_few_runs_bound_no_far_percentile():
    assert intervals.percentile(Tally.of(np.arange(10.0)), 95, 0.05).high == np.inf


def test_no_difference_seen_is_not_no_difference_possible():
    _, low, high = intervals.mean(Tally({0: 100}), 0.05, signed=True)
    assert (low, high) == pytest.approx((-0.0362, 0.0362), abs=1e-4)


@pytest.mark.parametrize(
    ("stat", "population"),
    [
        ("mean", stats.geom(0.05)),
        ("mean", stats.poisson(0.03)),
        ("mean", stats.skellam(0.04, 0.01)),
        ("sd", stats.geom(0.2)),
    ],
)
def test_intervals_cover_skewed_and_rare_outcomes(stat, population):
    truth = population.mean() if stat == "mean" else population.std()
    samples = population.rvs((600, 300), random_state=0).astype(float)
    found = (intervals.statistic(Tally.of(sample), stat, 0.05) for sample in samples)
    assert sum(low <= truth <= high for _, low, high in found) >= 0.93 * 600
