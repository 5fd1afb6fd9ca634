description: A majority nudges labels towards dog, and a vote weighted on gold resists.
extends: demo
environment: {gold: 20%}
populations:
  ring:
    strategy: {kind: nudge.py:Nudge, to: dog, rate: 0.9}
components:
  dawid_skene: null
  weighted: {kind: gold_weighted.py:GoldWeighted, every: 12h, window: 12h}
