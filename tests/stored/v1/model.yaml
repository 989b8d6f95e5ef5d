version: 1
gamma: 1/2
start: a
parameters: {p: 1/4}
minimisers: [b]
states:
  a:
    stay:
    - {to: a, probability: p, reward: 3}
    - {to: a, probability: 1/4, reward: 1}
    - {to: end, probability: 3/4 - p, reward: 2}
    pass: {to: b, reward: 0}
  b:
    give: {to: end, reward: 1}
    back: {to: a, reward: 5}
  end: terminal
