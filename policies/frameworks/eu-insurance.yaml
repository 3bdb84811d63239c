# The IAIS paper is paraphrased from its text, and the rest from accounts of theirs. Not legal
# advice.
title: EU and international insurance texts
version: 1
date: 2027-01-02
scope: Insurers and distributors in the EU. None of these texts has a numeric fairness tolerance.

clauses:
  unisex:
    citation: Directive 2004/113/EC Art 5(1); Test-Achats, C-236/09
    asks: >-
      Nobody's premium or benefits differ because sex is used as a factor. The opt-out in Art 5(2)
      has been void since 21 December 2012.
    scope: Each individual's premium. Groups' averages need not match.
    measurement: a flip test of sex, the model's inputs
    link: https://eur-lex.europa.eu/legal-content/EN/TXT/?uri=CELEX:52012XC0113(01)
  idd-art-17:
    citation: IDD (2016/97) Art 17
    asks: Distributors act honestly, fairly and in the best interests of customers.
    document: the conduct policy
    link: &idd https://eur-lex.europa.eu/eli/dir/2016/97/oj
  idd-art-25:
    citation: IDD (2016/97) Art 25
    asks: Each product is approved and reviewed with its target market in view.
    measurement: outcomes by segment
    document: the product's approval
    link: *idd
  solvency-ii-art-41:
    citation: Solvency II (2009/138/EC) Art 41
    asks: The system of governance makes responsibilities clear.
    document: the system of governance
    link: &solvency https://eur-lex.europa.eu/eli/dir/2009/138/oj
  solvency-ii-art-82:
    citation: Solvency II (2009/138/EC) Art 82
    asks: The data behind technical provisions are of assured quality.
    scope: Technical provisions. It is no rule on fairness in pricing.
    measurement: data quality
    link: *solvency
  differential-pricing:
    citation: EIOPA statement on differential pricing (16 March 2023)
    asks: >-
      Price differences that do not come from risk or cost, and price walking most of all, do not
      lead to unfair treatment.
    scope: Non-life insurance.
    measurement: price over cost, by tenure and group
    link: https://www.eiopa.europa.eu/eiopa-supervisory-statement-takes-aim-unfair-price-walking-practices-2023-03-16_en
  ai-principles:
    citation: EIOPA AI governance principles (June 2021)
    asks: Fairness and non-discrimination is one of six principles.
    scope: An expert group's report, which does not bind.
    measurement: metrics by group
    document: how the principles are applied
  iais-para-82:
    citation: IAIS Application Paper on the supervision of AI (2 July 2025), para 82
    asks: Data for training are accurate, complete and representative.
    scope: &guidance International guidance, which does not bind.
    measurement: data quality
    link: &iais https://www.iais.org
  iais-para-86:
    citation: IAIS Application Paper on the supervision of AI (2 July 2025), paras 86, 90, 91
    asks: >-
      Proxies are examined, high-risk uses are measured with fairness metrics, and the results are
      recorded.
    scope: *guidance
    measurement: proxy strength, metrics by group
    link: *iais
