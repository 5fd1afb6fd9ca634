format: 1
description: For three days, a ring of lying accounts outnumbers an honest labeling crowd.
seed: 1
duration: 14d

environment:
  kind: labeling
  tasks: {per_day: 2000, classes: [cat, dog], difficulty: {normal: {mean: 0, sd: 0.7}}}
  tasks_per_hit: 10
  redundancy: 5

populations:
  crowd:
    size: 150
    fallibility: {beta: {a: 2, b: 9}}
    activity: {sittings_per_day: 3, hits_per_sitting: 5}
  ring:
    intent: malicious
    share: 10%
    disguise: 0.1
    activity: {sittings_per_day: 3, hits_per_sitting: 5}

timeline:
  - {name: peak, at: 6d, for: 3d, population: ring, set: {share: 60%}}

components:
  vote: {kind: majority_vote, every: 12h, window: 12h}
  dawid_skene: {kind: dawid_skene, every: 12h, window: 12h}
