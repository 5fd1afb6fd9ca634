format: 1
description: Two camps rate notes, and a ring votes down the helpful ones that lean one way.
seed: 1
duration: 4d

environment:
  kind: labeling
  answer_type: {kind: scale, low: 0, high: 2}   # not helpful, somewhat, helpful
  tasks:
    count: 300
    traits: {slant: {normal: {mean: 0, sd: 0.7}}}
  tasks_per_hit: 10

populations:
  left:
    size: 100
    workload: 60
    fallibility: 0.2
    traits: {viewpoint: {normal: {mean: -0.7, sd: 0.2}}}
    perceives: truth + viewpoint * slant
  right:
    size: 100
    workload: 60
    fallibility: 0.2
    traits: {viewpoint: {normal: {mean: 0.7, sd: 0.2}}}
    perceives: truth + viewpoint * slant
  ring:
    intent: malicious
    share: 10%
    workload: 60
    fallibility: 0.2
    traits: {viewpoint: 0}
    perceives: truth + viewpoint * slant
    strategy: {kind: targeted, targets: {where: slant > 0 and truth == 2}, to: 0, focus: 50%}

components:
  mean: {kind: mean, every: 2d}
  notes: {kind: bridging, every: 2d}

sweep:
  seeds: 10
  vary:
    populations.ring.share: [0%, 2%, 5%, 10%, 20%]
