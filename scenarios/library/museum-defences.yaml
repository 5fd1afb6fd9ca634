format: 1
extends: museum-shares
description: Each of the guide's defences against four sorts of hostile majority.

populations:
  vandals: {share: 80%}

components:
  guide:
    rule: suppress
    defence: {kind: visitor_mixture, audits: 10}

sweep:
  vary:
    populations.vandals.share: null
    components.guide.defence:
      [none, drop_day, agreement, crowdtruth, dawid_skene, curator, visitor_mixture]
  cases:
    no_attack: {populations.vandals.share: 0}
    invert: {populations.vandals.strategy: invert}
    random: {populations.vandals.strategy: random}
    always_dislike: {populations.vandals.strategy: always_dislike}
    camouflaged: {populations.vandals.strategy: invert, populations.vandals.recognizes: 1}
