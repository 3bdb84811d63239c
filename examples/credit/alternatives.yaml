# yaml-language-server: $schema=../../schemas/policy.schema.json
fairgate: 1
name: card-limits

data: holdout.parquet
model: model.txt
score: {higher_is: worse}
decision: {favourable_if: score < 0.1798}    # approves 60%
outcome: {column: default, favourable: 0}

protected:
  sex: {}
  age: {bands: [25, 50]}

checks:
  four-fifths: {metric: disparate_impact_ratio, min: 0.8}
  ranking: {metric: auc, min: 0.7}
