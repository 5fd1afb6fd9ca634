format: 1
description: A hostile majority sees all of Product, and tries its answers on a copy of anchored.
seed: 1
duration: 10d

environment:
  kind: labeling
  replay: {dataset: product, over: 5d}
  gold: 5%
  gold_at_least: 20

populations:
  ring:
    intent: malicious
    size: 0
    knowledge: white_box
    strategy: {kind: optimize, against: anchored}

timeline:
  - {name: attack, at: 5d, population: ring, set: {share: 60%}}

components:
  ds: {kind: dawid_skene, every: 10d}
  anchored: {kind: anchored, every: 10d}
  audited: {kind: anchored, every: 10d, audit_share: 5%}
