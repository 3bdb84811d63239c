# yaml-language-server: $schema=../../schemas/policy.schema.json
fairgate: 1
name: card-limits-proxies

data: holdout.parquet
model: model.txt
score: {higher_is: worse}                # the chance of default next month
decision: {favourable_if: score < 0.6}
outcome: {column: default, favourable: 0}

protected:
  sex: {reference: male}
  age: {bands: [25, 60]}

checks:
  inputs: {metric: forbidden_inputs, max: 0, names: [marriage]}
  proxies: {metric: proxy_strength, max: 0.25}
  # The graph is an illustration: that age bears on schooling, and both on the credit limit.
  had-they-been-older:
    metric: counterfactual_stability
    by: age
    causes: {education: [age], limit_bal: [age, education]}
    epsilon: 0.05
    min: 0.95
