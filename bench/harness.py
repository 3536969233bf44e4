"""Timing, peak memory and the table of results."""

import math
import multiprocessing
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

OURS = "ldfcore"


@dataclass(frozen=True)
class Case:
    """Each contender takes the data and returns its figures; those ending in _s are times."""

    name: str
    load: Callable
    contenders: dict[str, Callable]
    time_cap: float = 600
    #: Given a peer's figures and ours, whether the peer's answer is good enough to count.
    counts: Callable = field(default=lambda peer, ours: True)


def best_time(work, budget=1.5, most=30):
    """The least seconds of up to `most` runs that fit the budget, and the last result."""
    best, spent = math.inf, 0.0
    for _ in range(most):
        result = None  # Frees the previous one.
        start = time.perf_counter()
        result = work()
        seconds = time.perf_counter() - start
        best, spent = min(best, seconds), spent + seconds
        if spent > budget:
            break
    return best, result


def _status_megabytes(name):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name)) / 1024


def time_fit(work, **options):
    """Like best_time, with the figures fit_s and peak_MB: resident memory beyond the start."""
    Path("/proc/self/clear_refs").write_text("5")
    before = _status_megabytes("VmRSS")
    seconds, result = best_time(work, **options)
    return {"fit_s": seconds, "peak_MB": _status_megabytes("VmHWM") - before}, result


def _child(cases, folder, name, contender, pipe):
    warnings.simplefilter("ignore")
    case = next(case for case in cases(folder) if case.name == name)
    try:
        pipe.send(case.contenders[contender](case.load()))
    except Exception as error:  # A peer may be absent, or refuse the input.
        pipe.send({"failed": f"{type(error).__name__}: {error}"[:70]})


def _isolated(cases, folder, case, contender):
    """A process of its own keeps one library's threads and memory away from the next."""
    context = multiprocessing.get_context("spawn")
    reader, writer = context.Pipe(duplex=False)
    child = context.Process(target=_child, args=(cases, folder, case.name, contender, writer))
    child.start()
    writer.close()
    try:
        if reader.poll(case.time_cap):
            return reader.recv()
        return {"failed": f"over {case.time_cap} s"}
    except EOFError:
        return {"failed": "crashed"}
    finally:
        child.kill()
        child.join()


def _format(name, value):
    if isinstance(value, float):
        return f"{name}={value:.{9 if name == 'objective' else 4}g}"
    return f"{name}={value}"


def run_suite(cases, folder, wanted, with_peers):
    """Print every contender's figures, and our speed over the fastest peer that counts."""
    ratios: dict[str, list[float]] = {}
    for case in cases(folder):
        if wanted and not any(word in case.name for word in wanted):
            continue
        results = {}
        for contender in case.contenders if with_peers else [OURS]:
            results[contender] = figures = _isolated(cases, folder, case, contender)
            print(f"{case.name:24} {contender:16}", *(_format(*item) for item in figures.items()))
        ours = results.pop(OURS)
        if "failed" in ours:
            raise SystemExit(f"{OURS} failed on {case.name}")
        peers = [p for p in results.values() if "failed" not in p and case.counts(p, ours)]
        for measure in (name for name in ours if name.endswith("_s") and peers):
            ratio = min(peer[measure] for peer in peers) / ours[measure]
            ratios.setdefault(measure[:-2], []).append(ratio)
            print(f"{case.name:24} {'RATIO':16} {measure[:-2]} {ratio:.1f}x")
    for measure, values in ratios.items():
        print(
            f"== {measure}: geometric mean {geometric_mean(values):.1f}x, least {min(values):.1f}x"
        )
