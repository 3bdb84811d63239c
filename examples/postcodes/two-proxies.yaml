# yaml-language-server: $schema=../../schemas/policy.schema.json
fairgate: 1
name: two-proxies
extends: policy.yaml

protected:
  name_origin:
    characteristic: ethnicity
    label_accuracy: [0.55, 0.75]   # of those given a label, the share who truly belong: precision
    reference: white
