# A starting point for a credit model. It needs a score, a decision, an outcome and attributes.
#
# The tolerances are the firm's choice, not the law's: no credit rule in the catalogues sets one,
# and 0.8 is a convention from US employment guidelines. Error rates are left out, since a lender
# has no outcomes for those whom it declined.
fairgate: 1
name: credit

checks:
  four-fifths:
    metric: disparate_impact_ratio
    pairs: true
    min: 0.8
    lenient_intersections: >-
      Pairs of attributes make dozens of cells, and even at parity one of them is often undecided.
    maps_to:
      - eu-ai-act/art-9-6
      - eu-ai-act/art-9-8
      - eu-ai-act/art-10-2-g
      - eu-ai-act/annex-iv-2-g
      - consumer-duty/prin-2a-2-8
      - consumer-duty/prin-2a-9-10
      - consumer-duty/fg22-5-para-5-12
      - equality-act/s-19
      - equality-act/s-29
      - gdpr/recital-71
      - eba/para-54
      - us/fair-housing-3605
      - us/four-fifths

  # Stops a model that treats groups alike only because it predicts nothing. The limit is low
  # because outcomes for the approved alone understate a score's power.
  ranking:
    metric: auc
    min: 0.6
    maps_to: [eu-ai-act/art-9-6, eu-ai-act/art-15-1, gdpr/recital-71, eba/para-54]

  ranking-by-group:
    metric: auc
    pairs: true
    min: 0.6
    when_uncertain: warn  # A group's AUC rests on its few defaults.
    maps_to: [eu-ai-act/annex-iv-3, eu-ai-act/art-13-3-b]

  sufficiency:
    metric: sufficiency_ratio
    pairs: true
    min: 0.8
    report_only: >-
      It takes more defaults than most books hold, and a model that may not see an attribute
      cannot always correct for it.
    maps_to: [equality-act/s-23-1]
