format: 1
description: Galinkin's conjecture, that banning spammers only breeds more malicious accounts.
seed: 1
duration: 30d

environment:
  kind: labeling
  tasks: {per_day: 300, difficulty: {normal: {mean: 0, sd: 0.7}}}
  tasks_per_hit: 10
  redundancy: 5
  repost_rejected: false

populations:
  crowd:
    size: 56
    fallibility: {beta: {a: 3, b: 17}}
    activity: {sittings_per_day: 3, hits_per_sitting: 2}
  ring:
    intent: malicious
    share: 30%
    activity: {sittings_per_day: 3, hits_per_sitting: 2}
    attacker: {account_cost: 1}

components:
  # What a system learns if a ban only stops further answers, as in Galinkin's.
  as_given: {kind: majority_vote, every: 2d, window: 2d}
  screen: {kind: dawid_skene, every: 2d, window: 2d, action: ban}
  # What it learns if the banned accounts' answers are thrown out too.
  cleaned: {kind: majority_vote, every: 2d, window: 2d}

sweep:
  seeds: 5
  cases:
    no bans: {components.screen.action: none}
    spammers give up: {populations.ring.attacker.register_again: false}
    spammers come back: {populations.ring.attacker.register_again: true}
    until the money runs out: {populations.ring.attacker.budget: 100}
    onto probation: {components.as_given.probation: 3d}
