extends: poisoning-redundancy
description: From 100 to 400 answers a worker against a lying ring of 20% (Tahmasebian et al., figure 4).

sweep:
  # A case is named for the answers a worker: 100 workers give each task 5.
  cases:
    "100": {environment.tasks.count: 2000}
    "200": {environment.tasks.count: 4000}
    "300": {environment.tasks.count: 6000}
    "400": {environment.tasks.count: 8000}
  vary: null
