format: 1
description: A year in which an operator and an attacker take turns to answer each other.
seed: 1
duration: 1y

environment:
  kind: labeling
  tasks: {per_day: 200, difficulty: {normal: {mean: 0, sd: 0.7}}}
  tasks_per_hit: 10
  redundancy: 5
  gold_pool: 60

populations:
  crowd:
    size: 40
    arrivals_per_day: 2
    lifetime: {gamma: {shape: 1, scale: 20d}}
    fallibility: {beta: {a: 3, b: 17}}
    activity: {sittings_per_day: 3, hits_per_sitting: 2}
  ring:
    intent: malicious
    size: 0
    activity: {sittings_per_day: 3, hits_per_sitting: 2}
    attacker: {account_cost: 1, budget: 3000, every: 5d}

timeline:
  - {name: ring joins, at: 30d, population: ring, set: {size: 70}}
  - name: gold and bans
    at: 75d
    set: {environment.gold: 5%, components.anchored.action: ban}
  - {name: learns gold, at: 125d, population: ring, set: {attacker.learn_after: 2}}
  - name: audits for gold
    at: 170d
    set: {environment.gold: 0, components.anchored.audits: 20}
  - name: tunes disguise
    at: 225d
    population: ring
    set: {shared_disguise: true, attacker.tune_disguise: {up: 0.2, down: 0.05}}
  - {name: more audits, at: 310d, set: {components.anchored.audits: 50}}

components:
  vote: {kind: majority_vote, every: 5d, window: 5d}
  anchored: {kind: anchored, every: 5d, window: 5d}

record: {every: 5d, answers: 10%}
