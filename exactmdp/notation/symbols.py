"""Symbols are plain, and match by name."""

import sympy

GREEK = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "ζ": "zeta", "η": "eta", "θ": "theta",
    "ι": "iota", "κ": "kappa", "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi", "π": "pi", "ρ": "rho", "σ": "sigma",
    "τ": "tau", "υ": "upsilon", "φ": "phi", "χ": "chi", "ψ": "psi", "ω": "omega", "Γ": "Gamma", "Δ": "Delta",
    "Θ": "Theta", "Λ": "Lambda", "Ξ": "Xi", "Π": "Pi", "Σ": "Sigma", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega",
}  # fmt: skip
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
