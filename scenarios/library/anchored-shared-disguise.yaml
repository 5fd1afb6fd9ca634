format: 1
extends: anchored-noise
description: A hostile majority agrees on which half of the Product tasks to answer honestly.

environment:
  gold: 2%

populations:
  ring:
    share: 60%
    strategy: invert
    disguise: 50%
    shared_disguise: true
