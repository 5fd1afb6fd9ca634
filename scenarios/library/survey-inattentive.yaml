format: 1
description: Careless respondents as hard to catch as real ones, beside the usual random stand-in.
seed: 1
duration: 1d

environment:
  kind: survey
  questionnaire: {items: 30, scale: 5}
  checks: {count: 2}
  assignments: 1000
  reward: 0.50

populations:
  panel: {size: 1600, fallibility: 0.03}
  careless_people: {intent: careless, strategy: inattentive, fallibility: 0.03, share: 20%}

# None of them acts, so each is measured on all of the work.
components:
  checks: {kind: attention_checks}
  speeders: {kind: speeders}
  careless: {kind: careless}
  pace_and_fit: {kind: pace_and_fit}

sweep:
  seeds: 3
  vary:
    populations.careless_people.strategy: [inattentive, random]
