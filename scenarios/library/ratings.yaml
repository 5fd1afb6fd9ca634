format: 1
description: Forty products collect stars for two months. For three days a ring bombs four of them.
seed: 1
duration: 60d

environment:
  kind: labeling
  answer_type: {kind: scale, low: 1, high: 5}
  tasks: {count: 40, prior: [0%, 10%, 20%, 40%, 30%], over: 1h}
  stay_open: true

populations:
  customers:
    size: 0
    arrivals_per_day: 40
    lifetime: 1h
    workload: 6
    fallibility: {beta: {a: 4, b: 6}}
  ring:
    intent: malicious
    size: 0
    lifetime: 1h
    workload: 6
    fallibility: 0.4
    strategy: {kind: targeted, targets: 10%, to: 1, focus: 50%}

timeline:
  - {at: 20d, population: ring, set: {arrivals_per_day: 50}}
  - {at: 23d, population: ring, set: {arrivals_per_day: 0}}

components:
  mean: mean
  last_week: {kind: mean, window: 7d}
  median: median
  raters: rater_model
