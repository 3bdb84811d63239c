# Paraphrased from a copy of the Act that predates recent amendments, and para 21 from the Bill.
# Section 14, on combined characteristics, was not in force in August 2025 and is left out. Not
# legal advice.
title: Equality Act 2010
version: 1
date: 2027-01-02
scope: >-
  Those who provide services in Great Britain. The Act has no numeric tolerance. Section 19 concerns
  one characteristic at a time, so testing intersections is good practice and not a duty under it.

clauses:
  s-13:
    citation: s.13
    asks: To treat someone worse because of a protected characteristic is direct discrimination.
    measurement: the model's inputs, a flip test
    link: &act https://www.legislation.gov.uk/ukpga/2010/15
  s-19:
    citation: s.19
    asks: >-
      A practice that applies to all, but puts a protected group at a particular disadvantage, must
      be a proportionate way to a legitimate aim.
    measurement: disparities, proxy strength
    document: the justification
    link: *act
  s-23-1:
    citation: s.23(1)
    asks: The cases that are compared have no material difference.
    measurement: disparities adjusted for risk
    link: *act
  s-28-1:
    citation: s.28(1)
    asks: The rules on services do not cover marriage and civil partnership, or age below 18.
    document: the list of attributes
    link: *act
  s-29:
    citation: s.29(1)-(2)
    asks: A provider does not discriminate in who gets a service, or on what terms.
    measurement: gaps in approval and price
    link: *act
  sch-3-para-20a:
    citation: Sch 3 para 20A
    asks: >-
      Age may be used, so long as any assessment of risk draws on relevant and reliable information.
    scope: Financial services.
    document: the source of the information
    link: *act
  sch-3-para-21:
    citation: Sch 3 para 21
    asks: >-
      Disability may be used where that is reasonable and draws on relevant and reliable
      information.
    scope: Insurance.
    document: the source of the information
    link: *act
    caution: Paraphrased from the Bill. Check it against the Act.
  si-2012-2992:
    citation: SI 2012/2992
    asks: Insurers no longer have the exception for sex that Sch 3 para 22 once gave.
    scope: Insurance contracts from 21 December 2012.
    measurement: a flip test of sex
    link: https://www.legislation.gov.uk/uksi/2012/2992
