# yaml-language-server: $schema=../../schemas/policy.schema.json
fairgate: 1
name: card-limits

data: holdout.parquet
model: model.txt
score: {higher_is: worse}                # the chance of default next month
decision: {favourable_if: score < 0.6}
outcome: {column: default, favourable: 0}

protected:
  sex: {reference: male}
  age: {bands: [25, 60]}

checks:
  four-fifths:
    metric: disparate_impact_ratio
    by: [sex, age, [sex, age]]
    min: 0.8
  opportunity: {metric: equal_opportunity_difference, within: 0.1}
  ranking: {metric: auc, min: 0.7}
