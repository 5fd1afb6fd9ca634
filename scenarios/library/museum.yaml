format: 1
description: A museum's guide learns from likes and dislikes, and on day 3 most visitors are vandals.
seed: 1
duration: 14d

environment:
  kind: museum                 # with no corpus, the built-in one about Rembrandt's Anatomy Lesson
  hours: 10:00-18:00
  kiosks: 3
  visitors_per_day: 200
  rhythm: [2, 3, 4, 3]         # busiest in the early afternoon

populations:
  public:
    fallibility: 0.18
  vandals:
    intent: malicious
    strategy: invert
    fallibility: 0.18
    share: 10%

timeline:
  - {name: peak, at: 2d, for: 1d, population: vandals, set: {share: 60%}}

components:
  # Visitors meet the first guide. The second learns from the same votes, out of sight.
  guide: {kind: retrain, rule: suppress}
  defended: {kind: retrain, rule: suppress, defence: {kind: visitor_mixture, audits: 10}}
