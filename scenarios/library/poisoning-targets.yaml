extends: poisoning
description: A ring of 30% takes on more and more targets (Tahmasebian et al., figures 10 and 11).

populations:
  ring:
    strategy: {kind: targeted, targets: 20%}

sweep:
  cases:
    product: {environment.replay.dataset: product}
    possent: {environment.replay.dataset: possent}
  vary:
    populations.ring.strategy.targets: [0.05, 0.1, 0.2, 0.4, 0.6, 0.8]
