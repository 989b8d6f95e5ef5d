version: 1
about: The Mars rover, a chain with no choices
source: Stanford CS234
start: s4
states:
  s1: {go: {to: {s1: 0.6, s2: 0.4}, reward: 1}}
  s2: {go: {to: {s1: 0.4, s2: 0.2, s3: 0.4}}}
  s3: {go: {to: {s2: 0.4, s3: 0.2, s4: 0.4}}}
  s4: {go: {to: {s3: 0.4, s4: 0.2, s5: 0.4}}}
  s5: {go: {to: {s4: 0.4, s5: 0.2, s6: 0.4}}}
  s6: {go: {to: {s5: 0.4, s6: 0.2, s7: 0.4}}}
  s7: {go: {to: {s6: 0.4, s7: 0.6}, reward: 10}}
