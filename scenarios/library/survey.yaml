format: 1
description: For three days, bots that pass attention checks pull a daily poll downwards.
seed: 1
duration: 10d

environment:
  kind: survey
  questionnaire: {items: 20, scale: 5}
  checks: {count: 2}
  hits_per_day: 1
  assignments: 200
  reward: 0.50

populations:
  panel:
    size: 800
    fallibility: {beta: {a: 1, b: 30}}
  straightliners:
    intent: careless
    strategy: constant
    share: 4%
  rushers:
    intent: careless
    strategy: speeding
    share: 6%
  bots:
    intent: malicious
    strategy: {kind: push, towards: low, solver: word_overlap}
    share: 0

timeline:
  - {name: peak, at: 4d, for: 3d, population: bots, set: {share: 30%}}

# The checks reject work. The other two show what each would add to that.
components:
  checks: {kind: attention_checks, action: reject}
  speeders: {kind: speeders}
  careless: {kind: careless}
