format: 1
extends: anchored-noise
description: A hostile majority recognises gold, and lies on every other Product task.

environment:
  gold: 2%

populations:
  ring:
    share: 60%
    strategy: invert
    recognizes: 100%
