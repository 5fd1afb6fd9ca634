format: 1
description: A small run in format 1, which every later release must open.
seed: 1
duration: 2d
start: monday
environment:
  kind: labeling
  reward: 0.05
  fee: 0.2
  bulk_fee: 0.4
  bulk_from: 10
  hit_lifetime: 7d
  assignment_duration: 1h
  approval_delay: 30d
  qualifications: {approval_rate: 0.0, approved: 0, rate_after: 100}
  repost_rejected: true
  tasks:
    per_day: 20.0
    classes: ['007', NA]
    difficulty: 0.0
  tasks_per_hit: 1
  redundancy: 3
  gold: 0.1
  gold_at_least: 0
populations:
  crowd:
    size: 8
    intent: honest
    strategy: {kind: truthful}
    fallibility: 0.1
    disguise: 0.0
    shared_disguise: false
    knowledge: black_box
    recognizes: 0.0
    arrivals_per_day: 0.0
    activity:
      sittings_per_day: 2.0
      hits_per_sitting: 10.0
      seconds_per_task:
        lognormal: {median: 10.0, sigma: 1.23}
      variation: 0.73
      abandons: 0.0
    approved: 0.0
  ring:
    size: 2
    intent: malicious
    strategy: {kind: invert}
    fallibility: 0.0
    disguise: 0.0
    shared_disguise: false
    knowledge: black_box
    recognizes: 0.0
    arrivals_per_day: 0.0
    attacker: {account_cost: 1.0, every: 1d, register_again: true, lie_low: 0s}
    activity:
      sittings_per_day: 2.0
      hits_per_sitting: 10.0
      seconds_per_task:
        lognormal: {median: 10.0, sigma: 1.23}
      variation: 0.73
      abandons: 0.0
    approved: 0.0
timeline:
- name: peak
  at: 1d
  for: 12h
  population: crowd
  move: {to: ring, count: 3}
components:
  vote: {kind: majority_vote, every: 1d, action: ban, threshold: 0.6, audit_cost: 1.0, warm_start: false, seed: 0}
record: {answers: 1.0, every: 1d}
