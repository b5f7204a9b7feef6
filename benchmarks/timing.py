"""What the benchmarks share."""

import time
from collections.abc import Callable


def best_ms(run: Callable[[], object], repeats: int = 7) -> float:
    """The shortest wall time of several calls, after one to warm up."""
    run()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)
