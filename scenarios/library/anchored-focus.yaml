format: 1
extends: anchored-noise
description: A noisy ring spends half of its answers on its targets, a fifth of the Product tasks.

populations:
  ring:
    strategy: {focus: 50%}
