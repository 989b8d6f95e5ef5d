version: 1
about: Each step costs 1 until a corner
source: Sutton and Barto, Reinforcement Learning, figure 4.1
gamma: 1
grid:
  map: |
    T . . .
    . . . .
    . . . .
    . . . T
  prizes: {T: -1}  # the last step is paid for too
  step: -1
