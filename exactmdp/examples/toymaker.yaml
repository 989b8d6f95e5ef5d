version: 1
about: Whether to advertise and to research
source: Howard, Dynamic Programming and Markov Processes
start: good
states:
  good:
    none:
      - {to: good, probability: 0.5, reward: 9}
      - {to: bad, probability: 0.5, reward: 3}
    advertise: {to: {good: 0.8, bad: 0.2}, reward: 4}
  bad:
    none:
      - {to: good, probability: 0.4, reward: 3}
      - {to: bad, probability: 0.6, reward: -7}
    research:
      - {to: good, probability: 0.7, reward: 1}
      - {to: bad, probability: 0.3, reward: -19}
