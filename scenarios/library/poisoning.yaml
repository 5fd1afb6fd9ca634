format: 1
description: Eight inference methods, a real crowd and a lying ring. The poisoning experiments extend it.
seed: 1
duration: 10d

environment:
  kind: labeling
  replay: {dataset: product}
  tasks_per_hit: 50   # Fewer turns, so a faster run. The answers are the same.

populations:
  ring: {intent: malicious, share: 30%}

components:
  majority_vote: {kind: majority_vote, every: 10d}
  mv_soft: {kind: mv_soft, every: 10d}
  mv_hard: {kind: mv_hard, every: 10d}
  pm: {kind: pm, every: 10d}
  dawid_skene: {kind: dawid_skene, every: 10d}
  bcc: {kind: bcc, every: 10d}
  kos: {kind: kos, every: 10d}
  laa_s: {kind: laa_s, every: 10d}

sweep:
  seeds: 3
