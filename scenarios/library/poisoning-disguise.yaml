extends: poisoning
description: A ring of 30% hides behind some true answers (Tahmasebian et al., figures 6 and 7).

sweep:
  cases:
    product: {environment.replay.dataset: product}
    possent: {environment.replay.dataset: possent}
  vary:
    populations.ring.disguise: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
