version: 1
about: A near small prize or a far large one
source: Berkeley CS188, the discount quiz
start: d
terminal: [done]
states:
  a: {exit: {to: done, reward: 10}, east: {to: b}}
  b: {west: {to: a}, east: {to: c}}
  c: {west: {to: b}, east: {to: d}}
  d: {west: {to: c}, east: {to: e}}
  e: {west: {to: d}, exit: {to: done, reward: 1}}
