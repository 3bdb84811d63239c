# PRIN 2A.2.1R is paraphrased from the 2024 Handbook, and the rest from accounts of it. R marks a
# rule and G guidance. Not legal advice.
title: FCA Consumer Duty and related UK rules
version: 1
date: 2027-01-02
scope: >-
  UK firms that serve retail customers, from 31 July 2023 (31 July 2024 for closed products). The
  Duty has no numeric fairness tolerance.

clauses:
  principle-12:
    citation: Principle 12
    asks: The firm acts so that retail customers get good outcomes.
    document: the overall assessment
    link: &handbook https://handbook.fca.org.uk
  prin-2a-2-1:
    citation: PRIN 2A.2.1R
    asks: The firm acts in good faith towards retail customers.
    document: the justification of differences
    link: *handbook
  prin-2a-2-8:
    citation: PRIN 2A.2.8R
    asks: The firm avoids foreseeable harm.
    measurement: disparities between groups
    document: the assessment of harm
    link: *handbook
  prin-2a-4-2:
    citation: PRIN 2A.4.2R
    asks: Products give fair value, which is reviewed regularly.
    scope: &not-insurance Not non-investment insurance, for which see PROD 4.2.14AR.
    document: the value assessment
    link: *handbook
  prin-2a-4-11:
    citation: PRIN 2A.4.11G
    asks: Value is weighed for each group of customers, also where they pay different prices.
    scope: *not-insurance
    measurement: price and margin by group
    link: *handbook
    caution: &one-source The clause number rests on one source. Have a lawyer check it.
  prin-2a-4-32:
    citation: PRIN 2A.4.32R
    asks: For non-investment insurance, PROD 4 applies in place of PRIN 2A.4.
    document: the type of product
    link: *handbook
    caution: *one-source
  prod-4-2-14a:
    citation: PROD 4.2.14AR
    asks: The product's manufacturer assesses whether it gives fair value.
    scope: Non-investment insurance.
    measurement: loss ratio by group
    document: the value assessment
    link: *handbook
    caution: *one-source
  prin-2a-8-3:
    citation: PRIN 2A.8.3R-2A.8.5R
    asks: >-
      At least once a year the board considers and approves a report on outcomes, and agrees what to
      do.
    document: the board's approval
    link: *handbook
  prin-2a-9-8:
    citation: PRIN 2A.9.8R
    asks: Customers' outcomes are monitored regularly.
    measurement: repeated runs
    link: *handbook
  prin-2a-9-10:
    citation: PRIN 2A.9.10R
    asks: Monitoring can show whether any group does worse than another with the same product.
    measurement: outcomes by group
    link: *handbook
    caution: *one-source
  prin-2a-9-11:
    citation: PRIN 2A.9.11R
    asks: A process traces failures to their root causes.
    measurement: the drivers of a disparity
    document: the process
    link: *handbook
    caution: *one-source
  fg22-5-para-5-12:
    citation: FG22/5 para 5.12
    asks: >-
      An algorithm that embeds or amplifies bias, with no objective justification, may be a sign of
      bad faith.
    measurement: disparities between groups
    document: the justification
    caution: *one-source
  icobs-6b-2-1:
    citation: ICOBS 6B.2.1R
    asks: A renewal price is no higher than the equivalent price for new business.
    scope: Home and motor insurance.
    measurement: each policy's renewal price over its new-business price
    link: *handbook
    caution: *one-source
  ss1-23-principle-4:
    citation: PRA SS1/23, Principle 4
    asks: Models are validated independently.
    scope: >-
      Banks, building societies and designated investment firms with approval for internal models.
      Not insurers.
    document: the validation report
    link: https://www.bankofengland.co.uk/prudential-regulation/publication/2023/may/model-risk-management-principles-for-banks-ss
