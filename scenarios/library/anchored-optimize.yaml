format: 1
description: A ring that sees all of Product's answers tries its own on a copy of anchored first.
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
  - {name: attack, at: 5d, population: ring, set: {share: 30%}}

components:
  ds: {kind: dawid_skene, every: 10d}
  anchored: {kind: anchored, every: 10d}
  audited: {kind: anchored, every: 10d, audit_share: 5%}
