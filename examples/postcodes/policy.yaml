# yaml-language-server: $schema=../../schemas/policy.schema.json
fairgate: 1
name: postcode-audit

data: book.parquet
score: {column: premium, higher_is: worse}

protected:
  ethnicity:
    lookup: {path: census.csv, key: postcode}
    probabilities: {white: white, asian: asian, black: black}   # group: column of the lookup
    area: postcode
    reference: white

checks:
  price: {metric: mean_score_ratio, max: 1.05, one_way: the audit is of minorities' prices}
