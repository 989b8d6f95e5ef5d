"""Exact arithmetic on FLINT: vectors and sparse systems over a ring, real roots, and the way back to sympy."""
