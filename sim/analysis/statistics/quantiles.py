"""Quantiles for intervals. SciPy takes longer to import than a batch to play, so the usual
cases do without it.
"""

from math import expm1, log
from statistics import NormalDist

_MANY = 500
"""From this many degrees of freedom, the series for Student's t is good to nine digits."""

normal = NormalDist().inv_cdf


def student(degrees: int, p: float) -> float:
    if degrees < _MANY:
        from scipy.special import stdtrit

        return float(stdtrit(degrees, p))
    # Fisher's expansion in powers of 1 / degrees.
    z = normal(p)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / degrees**power for power, term in enumerate(terms))


def beta(a: int, b: int, p: float) -> float:
    if b == 1:
        return float(p ** (1 / a))
    if a == 1:
        return -expm1(log(1 - p) / b)
    from scipy.special import betaincinv

    return float(betaincinv(a, b, p))


def binomial(trials: int, chance: float, p: float) -> float:
    """As if the count of hits could be any number."""
    from scipy.special import bdtrik

    return float(bdtrik(p, trials, chance))
