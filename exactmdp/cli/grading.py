"""Commands that judge."""

from pathlib import Path
from typing import Annotated, Any

import exactmdp as em
from exactmdp.cli import options as o
from exactmdp.cli.learning import initial_named
from exactmdp.cli.options import argument, forbid, gaining, model_named, option, policy_named, table_named
from exactmdp.errors import InputError
from exactmdp.notation.writing.presentable import Presentable


def _setting(
    model: em.MDP,
    gamma: o.Gamma = None,
    policy: o.Policy = None,
    horizon: o.Horizon = None,
    exact: Annotated[bool, option("Accept no rounding.", None, "--exact")] = False,
    decimals: Annotated[int, option("Accept no rounding to fewer places than this.", "N")] = 0,
    initial: o.Initial = None,
    in_place: o.InPlace = False,
    replay: o.Replay = None,
    method: o.Method = "q",
    alpha: o.Alpha = None,
    epsilon: o.Epsilon = None,
    every_visit: o.EveryVisit = False,
    batch: o.Batch = False,
    over: o.Over = None,
    low: o.Low = None,
    high: o.High = None,
) -> dict[str, Any]:
    """The flags of `check` and `mark`, as the library's options."""
    setting = {
        "gamma": gamma,
        "policy": policy_named(model, policy),
        "horizon": horizon,
        "exact": exact,
        "decimals": decimals,
    }
    setting |= {"in_place": in_place, "over": over, "low": low, "high": high}
    if replay is None:
        forbid(
            "needs --replay", alpha=alpha, epsilon=epsilon, every_visit=every_visit, batch=batch, method=method != "q"
        )
        return setting | {"initial": table_named(model, initial)}
    episodes, table = em.load_episodes(replay, model), initial_named(model, initial)
    return setting | {
        "learned": em.replay(
            episodes,
            model,
            method,
            alpha=alpha,
            gamma=gamma,
            epsilon=epsilon,
            initial=table,
            every_visit=every_visit,
            batch=batch,
        )
    }


@gaining(_setting)
def check(
    model: o.Model,
    answers: Annotated[Path, argument("A text file with one claim a line.", "ANSWERS")],
    sets: o.Sets = None,
    **flags: Any,
) -> Presentable:
    """Judge claims such as V*(cool) = 3.5, and say why the wrong ones are wrong."""
    mdp = model_named(model, sets)
    return em.check(mdp, answers, **_setting(mdp, **flags))


@gaining(_setting)
def mark(
    model: o.Model,
    questions: Annotated[Path, argument("A text file with one question a line, such as V*(cool).", "QUESTIONS")],
    folder: Annotated[Path, argument("The submissions: a file or a folder for each student.", "FOLDER")],
    into: Annotated[
        Path | None, option("Write marks.csv and each student's feedback into this folder.", "FOLDER")
    ] = None,
    sets: o.Sets = None,
    **flags: Any,
) -> Presentable:
    """Mark a class's submissions."""
    if into and any(
        folder.resolve() in (place, *place.parents) for place in (into.resolve(), into.resolve() / "feedback")
    ):
        raise InputError("--into must lie outside the folder of submissions, or the feedback would be marked next time")
    mdp = model_named(model, sets)
    sheet = em.mark(mdp, questions, folder, **_setting(mdp, **flags))
    if into:
        sheet.save(into)
    return sheet


def prove(
    model: o.Model,
    claim: Annotated[str | None, argument('Such as "Q*(cool, fast) > Q*(cool, slow)".', "[CLAIM]")] = None,
    policy: o.Policy = None,
    against: Annotated[
        str | None, option("In place of a claim: is --policy at least as good as this one?", "P")
    ] = None,
    over: o.Over = None,
    low: o.Low = None,
    high: o.High = None,
    open_ends: Annotated[bool, option("Leave the ends of the range out.", None, "--open")] = False,
    gamma: o.Gamma = None,
    sets: o.Sets = None,
    horizon: o.Horizon = None,
) -> Presentable:
    """Decide a claim for every γ, or for every value of one parameter."""
    if (claim is None) == (against is None):
        raise InputError("give either a CLAIM, or --policy and --against")
    mdp = model_named(model, sets)
    setting = {"over": over, "low": low, "high": high, "gamma": gamma, "horizon": horizon, "open_ends": open_ends}
    if claim is None:
        return em.prove_at_least_as_good(mdp, policy_named(mdp, policy), policy_named(mdp, against), **setting)
    return em.prove(mdp, claim, policy=policy_named(mdp, policy), **setting)


def verify(
    model: o.Model,
    certificate: Annotated[Path, argument("What `solve --certificate --json` wrote.", "CERTIFICATE")],
    sets: o.Sets = None,
) -> Presentable:
    """Check a certificate against a model, without any solver."""
    return em.verify(model_named(model, sets), certificate)
