version: 1
about: The 4 × 3 world, with living reward r
source: Russell and Norvig, Artificial Intelligence
gamma: 1
parameters: {r: -1/25, slip: 1/5}
grid:
  map: |
    . . . G
    . # . P
    S . . .
  prizes: {G: 1, P: -1}
  prize: exit
  step: r
  slip: slip
  coordinates: x-y
