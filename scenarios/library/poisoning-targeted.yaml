extends: poisoning-share
description: A growing ring lies on its targets only (Tahmasebian et al., figures 8 and 9).

populations:
  ring:
    strategy: {kind: targeted, targets: 20%}

sweep:
  cases:
    possent: {populations.ring.strategy.targets: 10%}
