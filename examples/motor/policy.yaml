# yaml-language-server: $schema=../../schemas/policy.schema.json
fairgate: 1
name: motor-tariff

data: book.parquet
score: {column: premium, higher_is: worse, basis: rate}   # a price per year
outcome: {column: claims}
exposure: years

protected:
  sex: {reference: male}
  age: {bands: [25], reference: 25+}

checks:
  each-attribute: {metric: sufficiency_ratio, by: [sex, age], within: 0.15}
  intersection: {metric: sufficiency_ratio, by: [[sex, age]], within: 0.15}
  ranking: {metric: gini, min: 0.15}
