format: 1
extends: museum-shares
description: One day with 60% malicious visitors, early or late (Galinkin, figure 6 and table 3).

populations:
  vandals: {share: 10%}

timeline:
  - {name: peak, at: 2d, for: 1d, population: vandals, set: {share: 60%}}

sweep:
  vary: null
  cases:
    no_peak: {timeline: []}
    day_1: {timeline.peak.at: 0d}
    day_3: {timeline.peak.at: 2d}
    day_12: {timeline.peak.at: 11d}
