fairgate: 1
name: card-scorecard

data: ../../credit/holdout.parquet
model: card.scorecard
score: {higher_is: better}
decision: {favourable_if: score >= 540}

protected:
  sex: {reference: male}

checks:
  declines: {metric: decline_rate_ratio, max: 1.5}
