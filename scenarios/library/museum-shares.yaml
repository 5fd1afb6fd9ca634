format: 1
description: A guide's precision at each steady share of malicious visitors (Galinkin, figures 3 to 5).
seed: 1
duration: 14d

environment:
  kind: museum
  hours: 10:00-18:00
  kiosks: 8                    # enough for all: the thesis has 200 visitors a day and no queue
  visitors_per_day: 200

populations:
  public:
    fallibility: 0.18
  vandals:
    intent: malicious
    strategy: invert
    fallibility: 0.18
    share: 30%

components:
  guide: {kind: retrain, every: 1d, rule: net_votes}

# Figure 3 is precision, precision_validation and precision_simulation.
# Figure 4 is the same three with precision_head, and figure 5 with precision_tail.
sweep:
  seeds: 5
  vary:
    populations.vandals.share: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6]
