"""Time the workloads beside their peers, each contestant in a process of its own.

Usage: run.py [--large] [--no-storm] [WORKLOAD ...]
"""

import argparse
import importlib
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from multiprocessing import get_context

import inputs

EXACT = ["by_hand", "storm"]
WORKLOADS = {
    "1": ("best_majority", EXACT),
    "2": ("best_table", EXACT),
    "3": ("best_budget", EXACT),
    "4": ("forward_majority", EXACT),
    "5": ("forward_table", EXACT),
    "6": ("cube_risk", ["by_hand"]),
    "7": ("conjunction_risk", ["by_hand"]),
    "8": ("sampling", ["by_hand", "by_hand.plain_sampling"]),
    "9": ("runs_for_a_set", ["ours.paper_runs_for_a_set"]),
    "10": ("enclosed_best", ["by_hand"]),
    "11": ("enclosed_cut", ["by_hand"]),
    "12a": ("p_tam_for_all_p", ["storm"]),
    "12b": ("best_for_all_p", []),
    "13a": ("game_on_majority", ["ours.best_majority"]),
    "13b": ("game_with_budget", ["ours.best_budget"]),
    "14a": ("two_thresholds", ["by_hand"]),
    "14b": ("halfspace_risk", ["by_hand"]),
    "14c": ("tree_risk", ["by_hand"]),
    "15": ("linear_curve", ["by_hand", "by_hand.confirmed_curve"]),
    "16": ("best_majority", ["by_hand"]),
}


def contest(who, workload, large):
    """The answer, the least CPU time of the runs that fit in two seconds, and the peak MB."""
    module, _, name = who.partition(".")
    function = getattr(importlib.import_module(module), name or WORKLOADS[workload][0])
    arguments, times = inputs.arguments(workload, large), []
    while sum(times) < 2 and len(times) < (200 if workload == "16" else 7):
        answer, start = None, time.process_time()
        answer = function(*arguments)
        times.append(time.process_time() - start)
    if workload == "8":
        answer = float((answer.sum(axis=1) > arguments[0] // 2).mean())
    elif workload in ("10", "11"):
        if who == "ours":
            assert answer.high - answer.low < 1e-8, answer
            answer = answer.low
        answer = float(answer)
    elif workload != "9":
        answer = Fraction(int(answer.numerator), int(answer.denominator))
    return answer, min(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def alone(*arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(contest, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--large", action="store_true", help="ten times the size, and ours alone")
    parser.add_argument("--no-storm", action="store_true", help="leave out the slowest peer")
    options = parser.parse_args()
    for workload in options.workloads:
        name, peers = WORKLOADS[workload]
        answer, seconds, memory = alone("ours", workload, options.large)
        print(
            f"{workload:3} {name:24} {seconds:9.5f} s {memory:6.0f} MB  = {float(answer):.12g}",
            flush=True,
        )
        for peer in [] if options.large else peers:
            if peer == "storm" and options.no_storm:
                continue
            theirs, taken, peak = alone(peer, workload, False)
            if workload == "9":
                bound = inputs.arguments("9", False)[0] / 9
                assert answer <= bound, (answer, bound)
                print(f"    bound pn/(1-p) {bound:.2f}; the paper's estimates {theirs:,.0f} runs")
                continue
            # Samples agree within six standard errors, floats within 1e-8, the rest exactly.
            allowed = {"8": 0.0043, "10": 1e-8, "11": 1e-8}.get(workload, 0)
            assert abs(theirs - answer) <= allowed, (peer, theirs, answer)
            print(
                f"    {peer:22} {taken:9.5f} s {peak:6.0f} MB  {taken / seconds:.3g}x", flush=True
            )
    if options.workloads == list(WORKLOADS) and not options.large:
        importlib.import_module("wide").main()


if __name__ == "__main__":
    main()
