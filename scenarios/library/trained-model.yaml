format: 1
description: A ring spoils a quarter of the labels, in one class or at random, and a model learns them.
seed: 1
duration: 6d

environment:
  kind: labeling
  tasks:
    count: 2000
    classes: [cat, dog, fox, wolf]
    features: {dimensions: 10, separation: 4}
  tasks_per_hit: 20
  redundancy: 3

populations:
  crowd: {size: 40, fallibility: {beta: {a: 2, b: 18}}}
  ring:
    intent: malicious
    share: 70%
    strategy: {kind: targeted, targets: {class: wolf}, to: dog}

components:
  model: {kind: train, labels: majority_vote, learner: linear, every: 2d}

sweep:
  seeds: 5
  cases:
    no attack: {populations.ring.strategy: truthful}
    one class: {populations.ring.strategy: {kind: targeted, targets: {class: wolf}, to: dog}}
    random noise: {populations.ring.strategy: {kind: targeted, targets: 25%}}
