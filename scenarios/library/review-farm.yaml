format: 1
description: Three farms send bursts of short-lived accounts through their lists of products.
seed: 1
duration: 60d

environment:
  kind: labeling
  answer_type: {kind: scale, low: 1, high: 5}
  tasks: {count: 4000, prior: [2%, 4%, 14%, 35%, 45%], over: 30d}
  tasks_per_hit: 2
  stay_open: true

populations:
  customers:
    size: 0
    arrivals_per_day: 12
    workload: {lognormal: {median: 9, sigma: 0.7}}
    fallibility: {beta: {a: 4, b: 6}}
    chooses: {kind: ranked, by: answers, power: 0.7, every: 1d}
  # Each farm draws a list of its own, gives it five stars, and takes cover among popular products.
  farm_a: &farm
    intent: malicious
    size: 0
    workload: {lognormal: {median: 7, sigma: 0.5}}
    fallibility: 0.4
    strategy: {kind: targeted, targets: 1%, to: 5, focus: 70%}
    chooses: {kind: ranked, by: answers, power: 0.7, every: 1d}
  farm_b: *farm
  farm_c: *farm

timeline:
  - {at: 5d, every: 14d, for: 2d, population: farm_a, arrive: 40}
  - {at: 9d, every: 14d, for: 2d, population: farm_b, arrive: 40}
  - {at: 14d, every: 14d, for: 2d, population: farm_c, arrive: 40}

components:
  mean: {kind: mean, every: 10d}
  raters: {kind: rater_model, every: 10d}
