version: 1
about: How many units to order, by stock
source: Puterman, Markov Decision Processes, section 4.6.1
gamma: 1
start: 0
states:
  0:
    0: {to: 0, reward: 0}
    1: {to: &one {0: 3/4, 1: 1/4}, reward: -1}
    2: {to: &two {0: 1/4, 1: 1/2, 2: 1/4}, reward: -2}
    3: {to: &three {1: 1/4, 2: 1/2, 3: 1/4}, reward: -5}
  1:
    0: {to: *one, reward: 5}
    1: {to: *two, reward: 0}
    2: {to: *three, reward: -3}
  2:
    0: {to: *two, reward: 6}
    1: {to: *three, reward: -1}
  3:
    0: {to: *three, reward: 5}
