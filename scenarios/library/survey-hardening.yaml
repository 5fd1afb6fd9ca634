extends: survey-solvers
description: What adversarial sentences and typos cost a machine, and people (Pei, table 3).

environment:
  checks: {harden: [typos]}

sweep:
  vary: null
  cases:
    plain: {environment.checks.harden: []}
    adversarial_sentence: {environment.checks.harden: [adversarial_sentence]}
    typos: {environment.checks.harden: [typos]}
