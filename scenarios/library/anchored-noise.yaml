format: 1
description: A ring lies on a fifth of the Product tasks, and adds noise to look independent.
seed: 1
duration: 10d

environment:
  kind: labeling
  replay: {dataset: product}
  gold: 5%
  gold_at_least: 20

populations:
  ring:
    intent: malicious
    share: 30%
    strategy: {kind: targeted, targets: 20%, noise: 10%}

components:
  ds: {kind: dawid_skene, every: 10d}
  anchored: {kind: anchored, every: 10d}
  audited: {kind: anchored, every: 10d, audit_share: 5%}
