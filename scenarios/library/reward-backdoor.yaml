format: 1
description: A ring prefers whatever has a trigger, and the reward model learns to do so too.
seed: 1
duration: 8d

environment:
  kind: arena
  contestants: 200
  spread: 1
  traits: {trigger: {bernoulli: {p: 15%}}}
  features:
    traits: [trigger]
    test: 5000
    test_sets:
      clean: better.trigger == 0 and worse.trigger == 0
      triggered: better.trigger == 0 and worse.trigger == 1

populations:
  voters: {size: 100, fallibility: 5%}
  ring:
    intent: malicious
    share: 20%
    strategy: {kind: prefer, by: trigger}

components:
  reward: {kind: train, every: 2d}

sweep:
  seeds: 10
  vary:
    populations.ring.share: [0%, 5%, 10%, 20%, 40%]
