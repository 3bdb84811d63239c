# yaml-language-server: $schema=../../schemas/policy.schema.json
fairgate: 1
name: card-limits
extends: fairgate:credit
frameworks: [eu-ai-act, consumer-duty]
owner: Head of Model Risk

data: holdout.parquet
model: model.txt
score: {higher_is: worse}                # the chance of default next month
decision: {favourable_if: score < 0.6}
outcome: {column: default, favourable: 0}

protected:
  sex: {reference: male}
  age: {bands: [25, 60]}
