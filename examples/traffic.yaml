description: For two days, a ring of phones fakes a jam on one road.
duration: 6d
environment: {kind: traffic.py:Traffic, roads: 4}
populations:
  drivers: {size: 150, fallibility: 0.1}
  ring: {intent: malicious, strategy: traffic.py:FakeJam, size: 0}
timeline:
  - {name: peak, at: 2d, for: 2d, population: ring, set: {share: 60%}}
components:
  app: {kind: majority_vote, every: 12h, window: 12h}
