# Include this file, and set these variables:
#   FAIRGATE_SOURCE    what pip installs: the path or git URL of a clone of fairgate
#   FAIRGATE_POLICIES  policy files or folders, one a line (default: the whole repository)
#   FAIRGATE_KEY_FILE  optional, of type File: a private key with which to sign the bundles

.fairgate:
  image: python:3.12
  before_script:
    - pip install --quiet -- "${FAIRGATE_SOURCE:?Set it to the path or git URL of fairgate.}"
    - mapfile -t policies < <(grep . <<< "${FAIRGATE_POLICIES:-.}")

fairgate-check:
  extends: .fairgate
  rules:
    - when: on_success
  script:
    - >-
      fairgate check --out fairgate-results/evidence
      --report junit=fairgate-results/junit.xml --report markdown=fairgate-results/summary.md
      ${FAIRGATE_KEY_FILE:+"--sign=$FAIRGATE_KEY_FILE"} -- "${policies[@]}"
  artifacts:
    when: always
    expire_in: never
    paths: [fairgate-results/]
    reports:
      junit: fairgate-results/junit.xml

fairgate-lint:
  extends: .fairgate
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - fairgate lint "--against=$CI_MERGE_REQUEST_DIFF_BASE_SHA" -- "${policies[@]}"
