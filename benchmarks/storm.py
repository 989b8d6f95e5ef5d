"""Storm's exact and parametric engines. Only its model checking is timed.

Storm sums rewards, so a discount becomes a chance of 1 - γ that each step ends the run.
"""

import multiprocessing
import os
import tempfile
import time
from collections import defaultdict
from fractions import Fraction
from pathlib import Path
from typing import Any

from benchmarks.workloads import Rows, by_choice

_EXACT, _PARAMETRIC = ("POLICY_ITERATION", None, "RATIONAL_SEARCH"), (None, "EIGEN", "ELIMINATION")


def _explicit(rows: Rows, gamma: Fraction | None) -> str:
    """The model in Storm's DRN format, with the parameter g where there is no γ."""
    choices = by_choice(rows)
    number, end = {state: i for i, state in enumerate(choices)}, len(choices)
    lines = []
    for state, actions in choices.items():
        lines.append(f"state {number[state]} [0] init")
        for position, outcomes in enumerate(actions.values()):
            lines.append(f"\taction {position} [{sum(p * r for *_, p, r in outcomes)}]")
            onward: dict[int, Fraction] = defaultdict(Fraction)
            for *_, target, p, _ in (outcome for outcome in outcomes if outcome[2] in number):
                onward[number[target]] += p
            total = sum(onward.values())
            shares = {t: f"({p})*g" if gamma is None else p * gamma for t, p in sorted(onward.items())}
            shares[end] = f"1-({total})*g" if gamma is None else 1 - total * gamma
            lines += [f"\t\t{target} : {share}" for target, share in shares.items() if share]
    kind, parameters = ("DTMC", "g") if gamma is None else ("MDP", "")
    head = [
        f"@type: {kind}",
        "@parameters",
        parameters,
        "@reward_models",
        "r",
        "@nr_states",
        str(end + 1),
        "@nr_choices",
    ]
    head += [str(sum(map(len, choices.values())) + 1), "@model"]
    return "\n".join([*head, *lines, f"state {end} [0] end", "\taction 0 [0]", f"\t\t{end} : 1", ""])


def _run(text: str, size: int, parametric: bool, method: str | None, pipe: Any) -> None:
    import stormpy
    from stormpy import environments

    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Storm prints its warnings there
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.drn")).write_text(text)
        model = stormpy.build_model_from_drn[stormpy.RationalFunction if parametric else stormpy.Rational](str(path))
    environment = environments.exact()
    if method and parametric:
        environment.solver().set_linear_equation_solver_type(getattr(environments.EquationSolverType, method))
    elif method:
        environment.solver().min_max().method = getattr(environments.MinMaxMethod, method)
    query = stormpy.parse_property(f'R{"" if parametric else "max"}=? [F "end"]')
    pipe.send("built")
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        start = time.perf_counter()
        result = stormpy.model_checking(model, query, environment=environment)
        times.append(time.perf_counter() - start)
    pipe.send(min(times))
    pipe.send([str(result.get_value(i)) for i in range(size)])


def fastest(rows: Rows, gamma: Fraction | None) -> tuple[dict[Any, str], float]:
    """Each acting state's value as text, and the seconds of Storm's fastest method. Slower ones are stopped early."""
    states, text = list(by_choice(rows)), _explicit(rows, gamma)
    best, values = float("inf"), []
    for method in _PARAMETRIC if gamma is None else _EXACT:
        near, far = multiprocessing.Pipe()
        process = multiprocessing.get_context("spawn").Process(
            target=_run, args=(text, len(states), gamma is None, method, far)
        )
        process.start()
        far.close()
        near.recv()
        if near.poll(None if not values else best + 2) and (seconds := near.recv()) < best:
            best, values = seconds, near.recv()
        process.kill()
        process.join()
    return dict(zip(states, values, strict=True)), best
