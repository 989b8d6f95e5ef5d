version: 1
about: The recycling robot, in four symbols
source: Sutton and Barto, Reinforcement Learning, example 3.3
start: high
states:
  high:
    search: {to: {high: alpha, low: 1 - alpha}, reward: r_search}
    wait: {to: high, reward: r_wait}
  low:
    search:
      - {to: low, probability: beta, reward: r_search}
      - {to: high, probability: 1 - beta, reward: -3}
    wait: {to: low, reward: r_wait}
    recharge: {to: high, reward: 0}
