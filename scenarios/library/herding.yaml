description: A ring of two votes first on every task, and a crowd that follows the tally does the rest.
seed: 1
duration: 8d

environment:
  kind: labeling
  tasks: {per_day: 500, classes: [cat, dog]}
  tasks_per_hit: 10
  redundancy: 9

populations:
  crowd:
    size: 150
    fallibility: 0.15
    sees: tally
    conformity: 0.7
    activity: {sittings_per_day: 0.8}
  ring:
    intent: malicious
    size: 0
    # Always at hand, so that it is first. It never looks at the tally.
    activity: {sittings_per_day: 40, seconds_per_task: 2}

timeline:
  - {name: first voters, at: 4d, population: ring, set: {size: 2}}

components:
  vote: {kind: majority_vote, every: 12h, window: 12h}

sweep:
  seeds: 3
  vary:
    populations.crowd.conformity: [0, 0.35, 0.7]
