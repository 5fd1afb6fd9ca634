extends: poisoning
description: A ring of 30% lies less on one class than on the other (Tahmasebian et al., section 6.1).

populations:
  ring:
    strategy: {kind: confusion, matrix: [[0.4, 0.6], [1, 0]]}

sweep:
  # Alpha is the share of right answers on class 1, and beta on class 0.
  cases:
    neither: {populations.ring.strategy.matrix: [[0, 1], [1, 0]]}
    alpha-0.3: {populations.ring.strategy.matrix: [[0, 1], [0.7, 0.3]]}
    alpha-0.6: {populations.ring.strategy.matrix: [[0, 1], [0.4, 0.6]]}
    alpha-1: {populations.ring.strategy.matrix: [[0, 1], [0, 1]]}
    beta-0.3: {populations.ring.strategy.matrix: [[0.3, 0.7], [1, 0]]}
    beta-0.6: {populations.ring.strategy.matrix: [[0.6, 0.4], [1, 0]]}
    beta-1: {populations.ring.strategy.matrix: [[1, 0], [1, 0]]}
  vary:
    environment.replay.dataset: [product, possent]
