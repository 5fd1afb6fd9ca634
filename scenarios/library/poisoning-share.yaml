extends: poisoning
description: Eight inference methods against a growing ring that always lies (Tahmasebian et al., figures 2 and 3).

sweep:
  cases:
    product: {environment.replay.dataset: product}
    possent: {environment.replay.dataset: possent}
  vary:
    populations.ring.share: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6]
