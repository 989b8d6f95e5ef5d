"""Print the table of targets with the ratios measured now."""

import argparse
import importlib.util

import exactmdp as em
from benchmarks.contests import contests
from benchmarks.workloads import grid


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="run just the lines that contain one of these words")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    em.solve(em.MDP(grid(12, seed=99)), "1/2")  # imports are not part of any time
    print("| Work | Against | Ours | Theirs | Ratio | Target |\n|---|---|---|---|---|---|")
    for contest in contests(arguments.seed):
        if arguments.only and not any(word in contest.work for word in arguments.only):
            continue
        try:
            if "Storm" in contest.against and not importlib.util.find_spec("stormpy"):
                raise ModuleNotFoundError("stormpy")
            ours, theirs = contest.run()
            ratio = theirs / ours
            shown = f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
            figures = f"{ours:.3g} s | {theirs:.3g} s | {shown}×{' (missed)' * (ratio < contest.target)}"
        except ModuleNotFoundError as missing:
            figures = f"| | needs {missing}"
        print(f"| {contest.work} | {contest.against} | {figures} | {contest.target:.3g}× |", flush=True)


if __name__ == "__main__":
    main()
