version: 1
about: The middle state swaps left and right
source: Sutton and Barto, Reinforcement Learning, example 13.1
gamma: 1
start: first
terminal: [goal]
states:
  first: {left: {to: first, reward: -1}, right: {to: second, reward: -1}}
  second: {left: {to: third, reward: -1}, right: {to: first, reward: -1}}
  third: {left: {to: second, reward: -1}, right: {to: goal, reward: -1}}
