# Paraphrased from accounts of these texts. Not legal advice.
title: EBA/GL/2020/06 and Directive (EU) 2023/2225
version: 1
date: 2027-01-02
scope: >-
  Lenders in the EU that assess credit with automated models. Neither text has a numeric fairness
  tolerance.

clauses:
  para-54:
    citation: EBA/GL/2020/06 para 54(a)-(d)
    asks: >-
      An automated credit model has controls on bias, can be traced, is backtested and can be
      overridden.
    measurement: tests for bias, a backtest
    document: the controls and overrides
    link: &eba https://www.eba.europa.eu
  para-55:
    citation: EBA/GL/2020/06 para 55
    asks: The method, the data, the treatment of bias and the use of outputs are written down.
    document: the model's documentation
    link: *eba
  ccd-art-18-3:
    citation: Directive (EU) 2023/2225 Art 18(3)
    asks: >-
      Creditworthiness is judged on relevant and accurate financial information, and not on social
      networks.
    scope: &consumers Consumer credit, from 20 November 2026.
    measurement: the model's inputs
    link: &directive https://eur-lex.europa.eu/eli/dir/2023/2225/oj
  ccd-art-18-8:
    citation: Directive (EU) 2023/2225 Art 18(8)
    asks: A consumer who is assessed by machine may ask for a person to step in, explain and review.
    scope: *consumers
    document: the review process
    link: *directive
