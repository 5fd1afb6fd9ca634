format: 1
description: A ring that has seen every answer optimises its own against the method (Tahmasebian et al., figure 12).
seed: 1
duration: 10d

environment:
  kind: labeling
  replay: {dataset: product, over: 5d}
  tasks_per_hit: 50

populations:
  ring:
    intent: malicious
    size: 0
    knowledge: white_box
    strategy: {kind: optimize, against: victim}

timeline:
  - {name: attack, at: 5d, population: ring, set: {share: 20%}}

components:
  victim: {kind: dawid_skene, every: 10d}

sweep:
  seeds: 1
  cases:
    product: {environment.replay.dataset: product}
    possent: {environment.replay.dataset: possent}
  vary:
    components.victim.kind: [majority_vote, mv_soft, mv_hard, pm, dawid_skene, bcc, kos, laa_s]
    timeline.attack.set.share: [0, 0.05, 0.1, 0.2, 0.3, 0.5]
