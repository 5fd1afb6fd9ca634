format: 1
description: How often each machine gets random answers past one attention check (Pei, table 1).
seed: 1
duration: 2d

environment:
  kind: survey
  questionnaire: {items: 20, scale: 5}
  checks: {count: 1}   # so that bad_kept is the solver's accuracy
  hits_per_day: 1
  assignments: 1000
  reward: 0.50

populations:
  panel:
    size: 1000
    fallibility: 0.03
  irresponsible:
    intent: careless
    strategy: {kind: random, solver: ac_easypass}
    recognizes: 1
    share: 50%

components:
  checks: {kind: attention_checks, every: 2d, action: reject}

sweep:
  seeds: 3
  vary:
    populations.irresponsible.strategy.solver: [fixed, random, word_overlap, bcnn, ac_easypass]
