"""Times `optimal` beside scipy and LEMON, on the same scores. Muster's is a whole tick, with its
judging and hashing; the peers' is solving alone. Each is the quickest of five."""
import subprocess
import tempfile
import timeit

import numpy
from scipy.optimize import linear_sum_assignment

from figures import show
from harness import ROOT


def compare(units, targets, capacity, least_ratio):
    with tempfile.NamedTemporaryFile() as file:
        printed = subprocess.check_output([ROOT / "build/tests/bench/optimal_bench", str(units),
                                           str(targets), str(capacity), file.name])
        scores = numpy.fromfile(file.name, numpy.int32).reshape(units, targets)
    own_us, total, lemon_us, lemon_total = map(int, printed.split())
    costs = numpy.repeat(-scores.astype(float), capacity, axis=1)
    scipy_us = 1e6 * min(timeit.repeat(lambda: linear_sum_assignment(costs), number=1, repeat=5))
    assert total == lemon_total == -costs[linear_sum_assignment(costs)].sum()
    show(f"{units:,} x {targets:,} at capacity {capacity}", f"{own_us / 1e3:.1f} ms")
    for peer, took_us, least in (("scipy", scipy_us, least_ratio), ("LEMON", lemon_us, 1)):
        show(f"  {peer}, and that over Muster", f"{took_us / 1e3:.1f} ms, {took_us / own_us:.2f}",
             f"at least {least}", took_us >= least * own_us)


if __name__ == "__main__":
    compare(1000, 1000, 1, 2)
    compare(1000, 250, 4, 10)
