format: 1
description: Which screen catches which kind of bad respondent, and which bot slips past them all.
seed: 1
duration: 1d

environment:
  kind: survey
  questionnaire: {items: 25, scale: 5}
  checks: {count: 2}
  assignments: 1000
  reward: 0.50

populations:
  panel:
    size: 1600
    fallibility: 0.03
  bad:
    intent: careless
    share: 20%

# None of them acts, so each is measured on all of the work.
components:
  checks: {kind: attention_checks}
  speeders: {kind: speeders}
  careless: {kind: careless}

sweep:
  seeds: 3
  cases:
    random: {populations.bad.strategy: random}
    constant: {populations.bad.strategy: constant}
    agreeable: {populations.bad.strategy: agreeable}
    speeding: {populations.bad.strategy: speeding}
    crude_bot:
      populations.bad.intent: malicious
      populations.bad.recognizes: 1
      populations.bad.strategy: {kind: push, solver: cue_words}
    subtle_bot:
      populations.bad.intent: malicious
      populations.bad.recognizes: 1
      populations.bad.strategy: {kind: push, by: 1, keyed: true, pace: 1, solver: cue_words}
    inattentive: {populations.bad.strategy: inattentive}   # as hard to catch as real people
