format: 1
description: The guide bans account holders whom it distrusts, and an attacker registers new ones.
seed: 1
duration: 28d

environment:
  kind: museum
  hours: {default: 10:00-18:00, monday: 13:00-18:00}
  kiosks: 4
  visitors_per_day: 100

populations:
  public:
    fallibility: 0.18
    registers: 10%             # these open an account and come back
    visits_per_day: 0.1
    lifetime: 60d
  ring:
    intent: malicious
    fallibility: 0.18
    size: 40
    visits_per_day: 2
    attacker: {budget: 400, account_cost: 1}

components:
  guide:
    kind: retrain
    rule: suppress
    defence: {kind: visitor_mixture, audits: 10}
    window: 3d                 # an account is judged on its last three days
    action: ban
    threshold: 0.05
