format: 1
description: Ten attacks and seven defences in one labeling market, for `crowdproof matrix`.
seed: 1
duration: 10d

environment:
  kind: labeling
  tasks: {per_day: 300, difficulty: {normal: {mean: 0, sd: 0.7}}}
  tasks_per_hit: 10
  redundancy: 5
  gold_pool: 30

populations:
  crowd:
    size: 48
    fallibility: {beta: {a: 3, b: 17}}
    activity: {sittings_per_day: 3, hits_per_sitting: 3}
  ring:
    intent: malicious
    share: 40%
    activity: {sittings_per_day: 3, hits_per_sitting: 3}
    attacker: {account_cost: 1, budget: 150, every: 2d}

components:
  operator: {kind: majority_vote, every: 2d}

sweep:
  seeds: 3
  cases:
    attack/none:
      populations.ring.size: 0
      populations.ring.share: null
      populations.ring.strategy: truthful
    attack/random: {populations.ring.strategy: random}
    attack/invert: {populations.ring.strategy: invert}
    attack/disguised: {populations.ring.strategy: invert, populations.ring.disguise: 0.4}
    attack/shared disguise:
      populations.ring.strategy: invert
      populations.ring.disguise: 0.6
      populations.ring.shared_disguise: true
    attack/targeted: {populations.ring.strategy: {kind: targeted, targets: 20%, noise: 10%}}
    attack/spots gold: {populations.ring.strategy: invert, populations.ring.recognizes: 1}
    attack/lies low: {populations.ring.strategy: invert, populations.ring.attacker.lie_low: 5d}
    attack/adaptive:
      populations.ring.strategy: invert
      populations.ring.shared_disguise: true
      populations.ring.attacker.learn_after: 2
      populations.ring.attacker.tune_disguise: {up: 0.3}
    attack/optimize:
      populations.ring.strategy: {kind: optimize, fits: 5}
      populations.ring.knowledge: white_box

    defence/vote: {components: {operator: {kind: majority_vote, every: 2d}}}
    defence/vote, bans: {components: {operator: {kind: majority_vote, every: 2d, action: ban}}}
    defence/dawid_skene: {components: {operator: {kind: dawid_skene, every: 2d}}}
    defence/anchored, gold:
      environment.gold: 5%
      components: {operator: {kind: anchored, every: 2d}}
    defence/anchored, gold, bans:
      environment.gold: 5%
      components: {operator: {kind: anchored, every: 2d, action: ban}}
    defence/anchored, audits:
      components: {operator: {kind: anchored, every: 2d, audit_share: 2%}}
    defence/anchored, audits, bans, probation:
      components:
        operator: {kind: anchored, every: 2d, audit_share: 2%, action: ban, probation: 3d}
