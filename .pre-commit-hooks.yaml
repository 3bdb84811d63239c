# Both always start, because a policy may have any name and may draw on any file.
- id: fairgate-lint
  name: fairgate lint
  description: Find mistakes in fairness policies, without data.
  entry: fairgate lint
  args: ["."]
  language: python
  always_run: true
  pass_filenames: false

- id: fairgate-check
  name: fairgate check
  description: Run each fairness policy whose own file, parents, data or model changed.
  entry: fairgate check-changed
  language: python
  always_run: true
  types: []
  require_serial: true
