format: 1
description: What a strict ban rule costs honest workers, and the labels, over a year.
seed: 1
duration: 1y

environment:
  kind: labeling
  tasks: {per_day: 200, difficulty: {normal: {mean: 0, sd: 0.7}}}
  tasks_per_hit: 10
  redundancy: 5
  reward: 0.25

populations:
  crowd:
    size: 60
    arrivals_per_day: 0.3
    lifetime: {gamma: {shape: 1, scale: 200d}}
    fallibility: {beta: {a: 3, b: 15}}
    activity: {sittings_per_day: 1, hits_per_sitting: 3, seconds_per_task: {lognormal: {median: 15, sigma: 0.4}}}
    reservation_wage: {lognormal: {median: 2, sigma: 0.5}}
    quits: 5%
  spammers:
    intent: malicious
    size: 10
    strategy: random
    activity: {sittings_per_day: 1, hits_per_sitting: 3}
    attacker: {account_cost: 1, every: 7d}

components:
  screen: {kind: dawid_skene, every: 7d, window: 7d, action: ban, threshold: 0.8}
  # The labels that the requester is left with.
  labels: {kind: majority_vote, every: 7d, window: 7d}

record: {every: 7d}

sweep:
  seeds: 8
  by: mean
  cases:
    no bans: {components.screen.action: none}
    lenient: {components.screen.threshold: 0.6}
    strict: {components.screen.threshold: 0.8}
    strict, but only suspending: {components.screen.action: suspend}
