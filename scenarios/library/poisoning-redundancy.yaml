extends: poisoning
description: More answers a task against a lying ring of 20%, on generated tasks (Tahmasebian et al., figure 4).

environment:
  replay: null
  tasks: {count: 2000, power_law: 2.5}
  redundancy: 5

populations:
  crowd:
    size: 100
    fallibility: {per_class: {beta: {a: 3, b: 17}}}   # Right 85% of the time.
  ring: {share: 20%}

sweep:
  vary:
    environment.redundancy: [5, 10, 20, 30]
