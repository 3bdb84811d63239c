# Paraphrased from accounts of the Opinion, not from its text, and so cited by heading. Not legal
# advice.
title: EIOPA Opinion on AI governance and risk management (EIOPA-BoS-25-360)
version: 1
date: 2027-01-02
scope: >-
  Insurers' AI systems that are neither high-risk nor prohibited under the AI Act: motor and home
  pricing, but not life or health. It is addressed to national supervisors and makes no new law.

clauses:
  fairness:
    citation: Fairness and ethics
    asks: >-
      Customers are treated fairly, and bias is kept in check, including discrimination by proxy.
    measurement: outcomes by group, proxy strength
    document: the means of redress
    link: &opinion https://www.eiopa.europa.eu/publications/opinion-artificial-intelligence-governance-and-risk-management_en
    caution: >-
      The paragraph numbers rest on one source, so this cites the heading. Check it against the
      Opinion.
  documentation:
    citation: Documentation and record keeping
    asks: Records are enough to trace the system and reproduce it.
    measurement: digests, seeds and library versions
    document: the records
    link: *opinion
  transparency:
    citation: Transparency and explainability
    asks: >-
      Outcomes are explained in a way that suits the listener, and the limits of the methods are
      recorded.
    document: the explanations
    link: *opinion
    caution: >-
      The paragraph numbers rest on one source, so this cites the heading. Check it against the
      Opinion.
  oversight:
    citation: Human oversight
    asks: The board and the control functions have defined responsibilities.
    document: roles and sign-off
    link: *opinion
    caution: >-
      The paragraph numbers rest on one source, so this cites the heading. Check it against the
      Opinion.
  annex-i:
    citation: Annex I
    asks: >-
      Names demographic parity, calibration, equalised odds and equalised opportunities, and warns
      that group metrics may conflict with actuarial fairness.
    measurement: those four metrics
    document: the reason for the choice of metric
    link: *opinion
    caution: The clause number rests on one source. Have a lawyer check it.
