# The Regulation is paraphrased from its text, and the judgment from accounts of it. Not legal
# advice.
title: General Data Protection Regulation (EU) 2016/679
version: 1
date: 2027-01-02
scope: >-
  Processing of personal data under EU law. Not the UK GDPR, whose Art 22 was replaced from 5
  February 2026.

clauses:
  art-9:
    citation: Art 9
    asks: >-
      Data on ethnicity, health, religion and the like may be processed only under an exception. Sex
      and age are not among them.
    document: the legal basis
    link: &regulation https://eur-lex.europa.eu/eli/reg/2016/679/oj
  art-22:
    citation: Art 22
    asks: >-
      A significant decision made by machine alone needs one of the permitted grounds, and
      safeguards.
    document: the route to human review
    link: *regulation
  art-35-3-a:
    citation: Art 35(3)(a)
    asks: Where significant decisions rest on profiling, its impact is assessed.
    document: the data protection impact assessment
    link: *regulation
  recital-71:
    citation: Recital 71
    asks: Profiling uses appropriate statistical methods and guards against discriminatory effects.
    scope: A recital, which sets no duty.
    measurement: errors and outcomes by group
    link: *regulation
  schufa:
    citation: SCHUFA, C-634/21 (7 December 2023)
    asks: >-
      Where a lender relies heavily on a bureau's score, the score itself is a decision under Art
      22.
    scope: Credit bureaux' scores.
    document: how the score is used
    link: https://eur-lex.europa.eu/legal-content/EN/TXT/?uri=CELEX:62021CJ0634
