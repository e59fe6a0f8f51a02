"""Weighting S₊ = S₋ by v_k v_l and summing shows that the two spreads agree along any v."""

import rsvm_sym as rs
from rsvm_sym.models.variance import beta, beta_0, covariance, p, spread, whitened_svm

k, l = rs.index("k", p), rs.index("l", p)
difference = (covariance(1) - covariance(-1))[k, l]


def equal_spreads(v):
    term = v[k] * v[l] * difference
    return [
        rs.hint.show(rs.eq(term, 0), summed=l),
        rs.hint.show(rs.eq(rs.sum(term, l), 0), summed=k),
        rs.hint.show(rs.eq(spread(v, 1), spread(v, -1))),
    ]


hints = [
    *equal_spreads(whitened_svm.optimum()["beta"]),
    *equal_spreads(beta),
    rs.hint.compare(whitened_svm, {beta: beta, beta_0: beta_0}),
]
