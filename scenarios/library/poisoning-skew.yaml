extends: poisoning-redundancy
description: One class grows rare, against a lying ring of 20% (Tahmasebian et al., figure 5).

sweep:
  # A case is named for the share of the larger class.
  cases:
    "0.5": {environment.tasks.prior: [0.5, 0.5]}
    "0.6": {environment.tasks.prior: [0.6, 0.4]}
    "0.7": {environment.tasks.prior: [0.7, 0.3]}
    "0.8": {environment.tasks.prior: [0.8, 0.2]}
    "0.9": {environment.tasks.prior: [0.9, 0.1]}
  vary: null
