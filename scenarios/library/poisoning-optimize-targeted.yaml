extends: poisoning-optimize
description: An optimising ring goes after a few tasks (Tahmasebian et al., figure 13).

populations:
  ring:
    strategy: {targets: 1%}

sweep:
  cases:
    possent: {populations.ring.strategy.targets: 0.5%}
