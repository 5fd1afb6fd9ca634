format: 1
description: Listeners pick songs from a chart of the most played, and a ring plays one on day 1.
seed: 1
duration: 10d

environment:
  kind: labeling
  answer_type: {kind: scale, low: 1, high: 5}
  tasks: {count: 48, over: 1h}
  tasks_per_hit: 2
  stay_open: true

populations:
  listeners:
    size: 0
    arrivals_per_day: 70
    lifetime: 1h
    workload: 4
    fallibility: 0.4
    chooses: {kind: ranked, by: answers, power: 1}
  ring:
    intent: malicious
    size: 10
    lifetime: 1h
    workload: 2
    strategy: {kind: targeted, targets: {items: [7]}, to: 5, focus: 50%}

components:
  stars: mean

sweep:
  seeds: 10
  vary:
    populations.ring.size: [0, 3, 10, 30]
    populations.listeners.chooses.power: [0, 1]
