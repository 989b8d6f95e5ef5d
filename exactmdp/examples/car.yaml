version: 1
about: A racing car that can overheat
source: Berkeley CS188
start: cool
terminal: [overheated]
states:
  cool:
    slow: {to: cool, reward: 1}
    fast: {to: {cool: 1/2, warm: 1/2}, reward: 2}
  warm:
    slow: {to: {cool: 1/2, warm: 1/2}, reward: 1}
    fast: {to: overheated, reward: -10}
