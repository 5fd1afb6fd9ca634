description: Workers are shown a model's pre-labels, and the model is retrained on what they hand in.
seed: 1
duration: 12d

environment:
  kind: labeling
  tasks:
    per_day: 300
    classes: [cat, dog, fox]
    features: {dimensions: 10, separation: 4}
  tasks_per_hit: 10
  redundancy: 3

populations:
  crowd:
    size: 60
    fallibility: 0.15
    sees: {kind: suggestion, from: model}
    conformity: 0.8
  ring:
    intent: malicious
    size: 0
    strategy: {kind: targeted, targets: {class: fox}, to: dog}

timeline:
  # The ring teaches the first model its mistake and leaves. The crowd then keeps it alive.
  - {name: first day, at: 0s, for: 1d, population: ring, set: {share: 80%}}

components:
  model: {kind: train, labels: majority_vote, learner: linear, every: 1d, window: 1d}

sweep:
  seeds: 3
  vary:
    populations.crowd.conformity: [0, 0.4, 0.8]
