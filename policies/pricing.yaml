# A starting point for an insurance price. It needs the price, the claims and attributes.
#
# The tolerances are the firm's choice, not the law's: no insurance rule in the catalogues sets
# one. It asks that the same price buys the same expected claims, and not that groups pay the same
# on average, since a price that follows risk would breach that.
fairgate: 1
name: pricing

checks:
  # Below 1, a group pays more than another for the same risk.
  sufficiency:
    metric: sufficiency_ratio
    pairs: true
    without: [sex, gender, age, driver_age]
    min: 0.8
    lenient_intersections: &few-claims >-
      Pairs of attributes make many cells with few claims, and even at parity one is often undecided.
    maps_to: &outcomes-by-group
      - eu-ai-act/art-9-6
      - eu-ai-act/art-9-8
      - eu-ai-act/art-10-2-g
      - eu-ai-act/annex-iv-2-g
      - eiopa/fairness
      - eiopa/annex-i
      - consumer-duty/prin-2a-2-8
      - consumer-duty/prin-2a-9-10
      - consumer-duty/prod-4-2-14a
      - equality-act/s-19
      - equality-act/s-23-1
      - equality-act/s-29
      - eu-insurance/differential-pricing
      - eu-insurance/ai-principles
      - eu-insurance/iais-para-86
      - gdpr/recital-71

  # Age is a rating factor, so some of the young pay prices that no one else does.
  sufficiency-by-age:
    metric: sufficiency_ratio
    extrapolate: true
    pairs: true
    involving: [age, driver_age]
    without: [sex, gender]
    min: 0.8
    lenient_intersections: *few-claims
    maps_to: *outcomes-by-group

  sufficiency-by-sex:
    metric: sufficiency_ratio
    pairs: true
    involving: [sex, gender]
    min: 0.8
    report_only: >-
      Under the unisex rule a price may not use sex, so a lawful price shows a gap wherever the
      sexes differ in risk.

  # Stops a price that treats groups alike only because it ignores risk.
  ranking:
    metric: gini
    min: 0.05
    maps_to: [eu-ai-act/art-9-6, eu-ai-act/art-15-1]
