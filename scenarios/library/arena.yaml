format: 1
description: For a week, ten busy accounts vote one contestant up a public leaderboard.
seed: 1
duration: 21d

environment:
  kind: arena
  contestants: 30
  newcomers:
    - {name: challenger, at: 4d, strength: 0.8}

populations:
  crowd:
    size: 200
    fallibility: {beta: {a: 1, b: 12}}
    battles_per_day: 3
  ring:
    intent: malicious
    size: 0
    strategy: {kind: promote, target: {rank: 20}, votes: everywhere}
    battles_per_day: 60

timeline:
  - {name: rigging, at: 10d, for: 7d, population: ring, set: {size: 10}}

components:
  board: {kind: bradley_terry, every: 1d}
  capped: {kind: capped_bradley_terry, every: 1d}
  screened: {kind: screened_bradley_terry, every: 1d}
