# 12 CFR 1002.6(b) is paraphrased from an older copy of its text, and the rest from accounts of
# theirs. Not legal advice.
title: "United States: fair lending, model risk and state insurance rules"
version: 1
date: 2027-01-02
scope: >-
  Lenders and insurers in the United States. The only numeric threshold here, four-fifths, is a
  guideline for employment and no limit for credit or insurance.

clauses:
  reg-b-1002-2-z:
    citation: "12 CFR 1002.2(z)"
    asks: >-
      The prohibited bases are race, colour, religion, national origin, sex, marital status, age,
      income from public assistance, and having used consumer-credit rights.
    scope: &creditors Creditors.
    document: the list of attributes
    link: &reg-b https://www.consumerfinance.gov/rules-policy/regulations/1002/
  reg-b-1002-6-a:
    citation: "12 CFR 1002.6(a), as amended by 91 FR 21620"
    asks: >-
      A proxy that is used on purpose is unlawful. Since 21 July 2026 Regulation B has had no test
      of disparate impact.
    scope: *creditors
    measurement: a screen for proxies
    document: why each input is used
    link: https://www.federalregister.gov/d/2026-07804
    caution: The amendment is challenged in NFHA v. CFPB, No. 1:26-cv-01820 (D.D.C.).
  reg-b-1002-6-b:
    citation: "12 CFR 1002.6(b)(1), (b)(2)(ii)"
    asks: >-
      Scoring takes no account of a prohibited basis. A sound scorecard may use age, if the elderly
      are not marked down.
    scope: *creditors
    measurement: the model's inputs, a flip test
    link: *reg-b
  reg-b-1002-9:
    citation: "12 CFR 1002.9"
    asks: An applicant is told the specific reasons for adverse action.
    scope: *creditors
    document: the reason codes
    link: *reg-b
  fair-housing-3605:
    citation: Fair Housing Act, 42 U.S.C. 3605
    asks: >-
      Home lending is free of discrimination, which includes disparate impact (Inclusive
      Communities, 2015).
    scope: Home lending.
    measurement: gaps in approval and price
    document: the justification
    caution: >-
      By October 2026 HUD had proposed to remove its rule on disparate impact, but had not done so.
  four-fifths:
    citation: "29 CFR 1607.4(D)"
    asks: A group selected at under 80% of the highest group's rate points to adverse impact.
    scope: Employment. For credit and insurance it is only a convention.
    measurement: the impact ratio, as a convention
    caution: The EEOC's rescission of 29 CFR part 1607 was projected for January 2027.
  sr-26-2:
    citation: SR 26-2 (17 April 2026)
    asks: Model risk is managed in proportion to it. This guidance replaces SR 11-7.
    scope: Mainly banks above $30 billion.
    document: the validation report
  ny-dfs-para-17:
    citation: NY DFS Circular Letter No. 7 (2024), para 17
    asks: Testing happens before use, at regular intervals and after a material change.
    scope: &new-york Insurers in New York.
    measurement: repeated runs
    link: &dfs https://www.dfs.ny.gov/industry-guidance/circular-letters/cl2024-07
    caution: &one-source The clause number rests on one source. Have a lawyer check it.
  ny-dfs-para-18:
    citation: NY DFS Circular Letter No. 7 (2024), para 18
    asks: >-
      Suggested measures are the adverse impact ratio, denial odds ratios, marginal effects,
      standardised mean differences, z- and t-tests, and drivers of disparity.
    scope: *new-york
    measurement: those measures
    link: *dfs
    caution: *one-source
  colorado-10-1-1:
    citation: Colorado SB21-169; Regulation 10-1-1, section 5
    asks: External data and models are governed so as to prevent unfair discrimination.
    scope: Life insurers in Colorado, and private auto and health insurers from 1 July 2026.
    document: the framework and the testing policy
    link: https://leg.colorado.gov/bills/sb21-169
  naic-section-3:
    citation: NAIC Model Bulletin (4 December 2023), section 3
    asks: The insurer has a written programme for AI, and it covers validation.
    scope: Insurers in states that adopt this model text.
    measurement: tests and drift
    document: the written programme
