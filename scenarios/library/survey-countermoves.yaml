extends: survey-solvers
description: Machines answer hardened checks with training and spell checking (Pei, section 5.4).

environment:
  checks: {harden: [typos]}

populations:
  irresponsible:
    strategy: {solver: {kind: ac_easypass, spell_check: true}}

sweep:
  vary: null
  cases:
    adversarial_sentence:
      environment.checks.harden: [adversarial_sentence]
      populations.irresponsible.strategy.solver.spell_check: false
    adversarial_training:
      environment.checks.harden: [adversarial_sentence]
      populations.irresponsible.strategy.solver.spell_check: false
      populations.irresponsible.strategy.solver.adversarial_training: true
    typos:
      populations.irresponsible.strategy.solver.spell_check: false
    spell_check:
      populations.irresponsible.strategy.solver.spell_check: true
