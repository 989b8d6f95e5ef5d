"""Learning from experience: Q-learning, SARSA, TD(0) and Monte Carlo, in exact arithmetic."""
