"""Paired tests between rows that answered the same items."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, ndtr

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
    tail = np.where(one_size, bdtr(losses, discordant, 0.5), ndtr(-z))
    return np.where(lead > 0, np.minimum(2 * tail, 1), 1.0)
