"""Timing, peak memory and the table of results."""

import ctypes
import math
import multiprocessing
import os
import signal
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

OURS = "ldfcore"


@dataclass(frozen=True)
class Case:
    """Each contender takes the data and returns or yields figures; those ending in _s are times.

    A peer is stopped after `time_cap` seconds or `patience` times our time, whichever is more. Its
    time then counts as that lower bound.
    """

    name: str
    load: Callable
    contenders: dict[str, Callable]
    time_cap: float = 600
    patience: float = 4
    #: Whether only the fastest peer is of interest.
    race: bool = False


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
    ctypes.CDLL(None).malloc_trim(0)  # Or reusing freed memory would not count.
    Path("/proc/self/clear_refs").write_text("5")
    before = _status_megabytes("VmRSS")
    seconds, result = best_time(work, **options)
    return {"fit_s": seconds, "peak_MB": _status_megabytes("VmHWM") - before}, result


def _child(contender, data, pipe):
    os.setsid()  # So that its own worker processes can be stopped with it.
    warnings.simplefilter("ignore")
    try:
        pipe.send({"fit_s": 0.0, "unfinished_since": time.time()})
        figures = contender(data)
        for update in [figures] if isinstance(figures, dict) else figures:
            pipe.send(update)
    except Exception as error:  # A peer may be absent, or refuse the input.
        pipe.send({"failed": f"{type(error).__name__}: {error}"[:70]})


def _isolated(contender, data, time_cap):
    """A process of its own keeps one library's threads and memory away from the next."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    child = context.Process(target=_child, args=(contender, data, writer))
    child.start()
    writer.close()
    figures = reader.recv()
    try:
        while "scoring" in figures or ("unfinished_since" in figures and reader.poll(time_cap)):
            figures = reader.recv()
    except EOFError:
        figures = {"failed": "crashed"}
    if "unfinished_since" in figures:
        figures = {
            "fit_s": max(figures["fit_s"], time.time() - figures["unfinished_since"]),
            "lower_bound": True,
        }
    os.killpg(child.pid, signal.SIGKILL)
    child.join()
    return figures


def _format(name, value):
    if isinstance(value, float):
        return f"{name}={value:.{9 if name == 'objective' else 4}g}"
    return f"{name}={value}"


def run_suite(cases, folder, wanted, with_peers):
    """Print every contender's figures, and our speed over the fastest peer."""
    ratios: dict[str, list[float]] = {}
    for case in cases(folder):
        if wanted and not any(word in case.name for word in wanted):
            continue
        results, data = {}, case.load()
        for contender in case.contenders if with_peers else [OURS]:
            # Once a peer has a time, another that takes far longer can be stopped sooner.
            peers = [r["fit_s"] for name, r in results.items() if name != OURS and "fit_s" in r]
            patience = max(case.time_cap, case.patience * results.get(OURS, {}).get("fit_s", 0))
            cap = (
                None
                if contender == OURS
                else min([patience, *(1.5 + 1.5 * t for t in peers if case.race)])
            )
            results[contender] = figures = _isolated(case.contenders[contender], data, cap)
            print(f"{case.name:24} {contender:16}", *(_format(*item) for item in figures.items()))
        ours = results.pop(OURS)
        if "failed" in ours:
            raise SystemExit(f"{OURS} failed on {case.name}")
        peers = [p for p in results.values() if "failed" not in p]
        for measure in (name for name in ours if name.endswith("_s") and peers):
            ratio = (
                min((peer[measure] for peer in peers if measure in peer), default=math.nan)
                / ours[measure]
            )
            if math.isnan(ratio):  # Every peer was stopped before it got there.
                continue
            ratios.setdefault(measure[:-2], []).append(ratio)
            print(f"{case.name:24} {'RATIO':16} {measure[:-2]} {ratio:.1f}x")
    for measure, values in ratios.items():
        print(
            f"== {measure}: geometric mean {geometric_mean(values):.1f}x, least {min(values):.1f}x"
        )
