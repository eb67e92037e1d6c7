"""Paired tests between rows that answered the same items."""

from functools import cache
from math import erfc, exp, fsum, lgamma, log, sqrt

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def pairwise_p_values(low: Floats, high: Floats) -> Floats:
    """A symmetric matrix of two-sided p-values, with Holm's correction over all pairs.

    `low[row, item]` is the share of repeats that were correct; `high` adds the unanswered.
    A lead is tested at its smallest, so that no row falls behind for what it was never asked.
    """
    leads = np.array([_p_values_of_leads(row - high) for row in low])
    pairs = np.triu_indices(len(low), 1)
    adjusted = np.ones_like(leads)
    adjusted[pairs] = holm(np.minimum(leads, leads.T)[pairs])
    return np.minimum(adjusted, adjusted.T)


def holm(p_values: Floats) -> Floats:
    """As statsmodels' `multipletests`, whose import alone would triple the job's time."""
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _p_values_of_leads(differences: Floats) -> Floats:
    """A sign-flip test of each line of per-item differences, or 1 where they sum to no lead.

    Differences of one size make it McNemar's exact test. Repeats give them several sizes, and
    then the normal approximation serves.
    """
    sizes = np.abs(differences)
    losses, discordant = (differences < 0).sum(axis=1), (sizes > 0).sum(axis=1)
    one_size = np.isclose(sizes.sum(axis=1), sizes.max(axis=1) * discordant, rtol=1e-12)
    lead = differences.sum(axis=1).round(9)
    spread = np.sqrt((differences**2).sum(axis=1))
    z = np.divide(lead, spread, out=np.zeros_like(lead), where=spread > 0)
    tails = [
        0.5 if score <= 0 else _coin_tail(lost, flips) if exact else erfc(score / sqrt(2)) / 2
        for exact, lost, flips, score in zip(
            one_size, losses.tolist(), discordant.tolist(), z, strict=True
        )
    ]
    return np.array([min(2 * tail, 1.0) for tail in tails])


@cache
def _coin_tail(heads: int, flips: int) -> float:
    """The chance of so few heads. Importing scipy for it would double the job's time."""
    whole = lgamma(flips + 1) - flips * log(2)
    return fsum(exp(whole - lgamma(k + 1) - lgamma(flips - k + 1)) for k in range(heads + 1))
