"""Symbols are plain, and match by name."""

import sympy

GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        (
            "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
            "chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
        ).split(),
        strict=True,
    )
)
_SPELLED = str.maketrans(GREEK)


def symbol(name: str | sympy.Symbol) -> sympy.Symbol:
    """The plain symbol of that name, with Greek letters spelled out.

    >>> symbol("γ") == sympy.Symbol("gamma")
    True
    """
    return sympy.Symbol(str(name).strip().translate(_SPELLED))


gamma = symbol("gamma")
alpha = symbol("alpha")
epsilon = symbol("epsilon")
