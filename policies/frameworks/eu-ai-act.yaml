# Paraphrased from the 2024 text, and for Art 4a and 111 from the consolidated text of 27 July 2026.
# Not legal advice.
title: EU AI Act, Regulation (EU) 2024/1689
version: 1
date: 2027-01-02
scope: >-
  High-risk AI systems, which include those that assess individuals' credit or price their life and
  health insurance. Annex III does not list motor or home pricing. Articles 6 to 27 apply to Annex
  III systems from 2 December 2027. The Act has no numeric fairness tolerance.

clauses:
  annex-iii-5-b:
    citation: Annex III 5(b)
    asks: >-
      A system that scores individuals or judges their creditworthiness is high-risk, unless it
      detects fraud.
    scope: Credit.
    document: the system's classification
    link: &act https://eur-lex.europa.eu/eli/reg/2024/1689/2026-07-27/eng
  annex-iii-5-c:
    citation: Annex III 5(c)
    asks: >-
      A system that assesses or prices individuals' risk in life or health insurance is high-risk.
    scope: Life and health insurance only.
    document: the line of business
    link: *act
  art-3-3:
    citation: Art 3(3)
    asks: Whoever develops a system and puts it to use under their own name is its provider.
    document: the firm's role
    link: *act
  art-4a-1:
    citation: Art 4a(1)
    asks: >-
      Special-category data may serve work on bias only where strictly necessary, and on six
      conditions.
    scope: Providers of high-risk systems.
    document: how each of the six conditions is kept
    link: *act
  art-4a-2:
    citation: Art 4a(2)
    asks: The same permission holds on the same conditions, and brings no duty to test.
    scope: Deployers, and providers of other systems.
    document: how each of the six conditions is kept
    link: *act
  art-6-3:
    citation: Art 6(3)
    asks: The exemption for low risk is closed to an Annex III system that profiles people.
    document: the system's classification
    link: *act
  art-9-2:
    citation: Art 9(2), 9(5)
    asks: >-
      Risks to fundamental rights are managed for the system's whole life, until what is left is
      acceptable.
    document: the risk register and its acceptance
    link: *act
  art-9-6:
    citation: Art 9(6)
    asks: Testing guides the choice of risk measures and shows that performance is consistent.
    measurement: any check
    link: *act
  art-9-7:
    citation: Art 9(7)
    asks: Testing may include real-world conditions.
    document: the test plan
    link: *act
  art-9-8:
    citation: Art 9(8)
    asks: >-
      Testing precedes release, against metrics and probabilistic thresholds that were set in
      advance.
    measurement: results with intervals
    document: approval of the policy before the run
    link: *act
  art-10-2-f:
    citation: Art 10(2)(f)
    asks: Training, validation and test data are examined for bias that could harm or discriminate.
    measurement: outcome rates by group, proxy strength
    link: *act
  art-10-2-g:
    citation: Art 10(2)(g)
    asks: Measures are in place to detect, prevent and lessen such bias.
    measurement: disparities before and after
    document: the record of mitigation
    link: *act
  art-10-3:
    citation: Art 10(3)
    asks: >-
      Data are representative, as correct and complete as can be, and statistically suited to the
      groups affected.
    measurement: group counts and shares, missing values
    link: *act
  art-10-4:
    citation: Art 10(4)
    asks: Data suit the setting in which the system is to be used.
    measurement: population shift
    document: why the data suit the setting
    link: *act
  art-11-1:
    citation: Art 11(1)
    asks: The technical documentation of Annex IV exists before release and stays up to date.
    document: the technical file
    link: *act
    caution: >-
      Regulation (EU) 2026/1744 reworded part of this article, and this paraphrase follows the 2024
      text.
  annex-iv-2-g:
    citation: Annex IV 2(g)
    asks: >-
      The file records how testing was done, on what data and by what metrics, discriminatory impact
      among them, in dated and signed reports.
    measurement: results with the data's digests
    document: a responsible person's signature
    link: *act
  annex-iv-3:
    citation: Annex IV 3
    asks: >-
      The file gives accuracy for particular groups, and the risks of discrimination that can be
      foreseen.
    measurement: performance by group
    document: the system's limitations
    link: *act
  annex-iv-4:
    citation: Annex IV 4
    asks: The file says why its performance metrics are the right ones.
    document: the reasons for the metrics
    link: *act
  art-12:
    citation: Art 12(1)-(2)
    asks: The system can record events for as long as it runs.
    document: logging in production, which a validation record is not
    link: *act
  art-13-3-b:
    citation: Art 13(3)(b)(ii), (v)
    asks: >-
      Instructions for use state the accuracy found in testing and, where apt, performance for
      particular groups.
    measurement: performance by group
    document: the instructions for use
    link: *act
  art-14-4:
    citation: Art 14(4)
    asks: Those who oversee the system can understand it, overrule it and halt it.
    document: the design of oversight
    link: *act
  art-15-1:
    citation: Art 15(1), (3)
    asks: Accuracy is appropriate, consistent and declared.
    measurement: AUC or deviance, calibration
    link: *act
  art-15-4:
    citation: Art 15(4)
    asks: The system copes with errors and, if it goes on learning, limits feedback loops of bias.
    measurement: stability
    document: the controls
    link: *act
  art-17-1-d:
    citation: Art 17(1)(d)
    asks: The quality management system says how tests are run, and how often.
    document: the procedure
    link: *act
  art-18-1:
    citation: Art 18(1)
    asks: Documentation is kept for 10 years after release.
    scope: Providers of high-risk systems.
    document: the retention rule
    link: *act
  art-19-1:
    citation: Art 19(1), 26(6)
    asks: The system's logs are kept for at least six months, unless other law says otherwise.
    scope: Providers and deployers of high-risk systems.
    document: the retention rule
    link: *act
  art-26-4:
    citation: Art 26(4), (5)
    asks: Inputs under the deployer's control are representative, and operation is monitored.
    scope: Deployers of high-risk systems.
    measurement: drift of inputs
    document: the route of escalation
    link: *act
  art-27-1:
    citation: Art 27(1)
    asks: The impact on fundamental rights is assessed before first use.
    scope: Deployers of systems under Annex III 5(b) and 5(c).
    measurement: results by group, towards point (d)
    document: the impact assessment
    link: *act
  art-72:
    citation: Art 72(1)-(2)
    asks: The provider collects and studies data on performance after release.
    scope: &undeferred >-
      Not among the articles deferred to 2 December 2027. Ask counsel about its effect before then.
    measurement: repeated runs
    document: the monitoring plan
    link: *act
  art-86-1:
    citation: Art 86(1)
    asks: A person harmed by a decision may have the deployer explain it.
    scope: *undeferred
    document: the process for explanations
    link: *act
  art-111-2:
    citation: Art 111(2)
    asks: >-
      A system released before Chapter III applies is caught once its design changes significantly.
      Public authorities' systems are caught by 2 August 2030.
    document: the release date and change log
    link: *act
