format: 1
description: How few machine respondents make a null result significant, and what each screen does.
seed: 1
duration: 2d

environment:
  kind: survey
  questionnaire: {items: 15, scale: 5}
  checks: {count: 2}
  hits_per_day: 0.5
  assignments: 1000
  reward: 0.50
  arms:
    control: {}
    treatment: {effect: 0}

populations:
  panel: {size: 1200, fallibility: 0.03}
  machines:
    intent: malicious
    strategy: {kind: persona, guesses_hypothesis: 0.8, by: 1}
    share: 5%

components:
  screen: {kind: attention_checks, every: 2d, action: reject}
  study: {kind: compare_arms, every: 2d}

# The treatment does nothing, so the mean of `significant` is the rate of false positives.
sweep:
  seeds: 30
  vary:
    populations.machines.share: [0, 2%, 5%, 10%]
  cases:
    unscreened: {components.screen.action: none}
    attention_checks: {components.screen.kind: attention_checks}
    speeders: {components.screen.kind: speeders}
    careless: {components.screen.kind: careless}
    pace_and_fit: {components.screen.kind: pace_and_fit}
