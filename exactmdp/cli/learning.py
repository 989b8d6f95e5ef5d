"""Commands about experience."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import exactmdp as em
from exactmdp.cli import options as o
from exactmdp.cli.options import argument, forbid, model_named, option, policy_named, table_named
from exactmdp.errors import InputError
from exactmdp.notation.writing.presentable import Presentable


def initial_named(model: em.MDP | None, text: str | None) -> Any:
    """For a learner, the starting table may also be "random", or one number for every entry."""
    return text if text and re.fullmatch(r"random|-?[0-9./]+", text) else table_named(model, text)


def learn(
    model: Annotated[str | None, argument("A file or a built-in example. A replay needs none.", "[MODEL]")] = None,
    method: o.Method = "q",
    gamma: o.Gamma = None,
    alpha: o.Alpha = None,
    epsilon: o.Epsilon = None,
    sets: o.Sets = None,
    initial: Annotated[
        str | None, option("A file of Q(cool, fast) = 3 or V(cool) = 8 lines, one number, or random.", "TABLE")
    ] = None,
    replay: o.Replay = None,
    steps: Annotated[int | None, option("Simulate this many steps.", "N")] = None,
    episodes: Annotated[int | None, option("Simulate this many episodes.", "N")] = None,
    episode_length: Annotated[int | None, option("Cut an episode off after this many steps.", "N")] = None,
    seed: Annotated[int, option("The seed. By default 0.", "S")] = 0,
    start: o.Start = None,
    random_ties: Annotated[
        bool, option("Break ties at random, not by the first action.", None, "--random-ties")
    ] = False,
    policy: Annotated[str | None, option("For td and mc: the policy that acts. By default uniform.", "P")] = None,
    every_visit: o.EveryVisit = False,
    batch: o.Batch = False,
    terminal: Annotated[
        list[str] | None, option("Without a model: declare a terminal state. May be repeated.", "STATE")
    ] = None,
    compare: Annotated[
        bool, option("Give the distance to the exact answer, and what the greedy policy earns.", None, "--compare")
    ] = False,
    worked: o.Worked = None,
    plot: Annotated[Path | None, option("Also plot the run closing in on the exact answer.", "FILE")] = None,
) -> Presentable:
    """Q-learning, SARSA, TD(0) or Monte Carlo, on listed episodes or by simulation."""
    mdp = None if model is None else model_named(model, sets)
    if mdp is None:
        forbid("needs a model", set=sets or None, policy=policy, compare=compare, plot=plot)
    else:
        forbid("is for a replay without a model", terminal=terminal or None)
    shared = {
        "alpha": alpha,
        "gamma": gamma,
        "initial": initial_named(mdp, initial),
        "every_visit": every_visit,
        "seed": seed,
    }
    shared["policy"] = mdp and policy_named(mdp, policy)
    if replay:
        forbid(
            "is for a simulation, not a replay",
            steps=steps,
            episodes=episodes,
            episode_length=episode_length,
            start=start,
            random_ties=random_ties,
        )
        run = em.replay(
            em.load_episodes(replay, mdp),
            mdp,
            method,
            epsilon=epsilon,
            batch=batch,
            terminal=terminal or None,
            **shared,
        )
    elif mdp is None:
        raise InputError("give a MODEL to simulate, or episodes with --replay")
    else:
        forbid("needs --replay", batch=batch)
        run = em.learn(
            mdp,
            method,
            epsilon=epsilon or 0,
            steps=steps,
            episodes=episodes,
            episode_length=episode_length,
            start=start,
            random_ties=random_ties,
            **shared,
        )
    if plot:
        em.save_picture(em.plot(run), plot)
    return replace(run, worked=worked, compared=compare)


def estimate(
    episodes: Annotated[Path, argument("A table of episode, state, action, reward, next_state.", "REPLAY")],
    save: Annotated[Path | None, option("Also save the model, as .yaml, .csv or .xlsx.", "FILE")] = None,
) -> Presentable:
    """The model whose probabilities are the frequencies in some episodes."""
    model = em.estimate_model(em.load_episodes(episodes))
    if save:
        em.save(model, save)
    return model
