name: fairgate
description: Gate a credit or insurance model on a fairness policy, and keep the evidence.

inputs:
  policies:
    description: Policy files or folders, one a line.
    default: .
  data:
    description: In place of the policies' data.
    default: ""
  model:
    description: In place of the policies' model.
    default: ""
  against:
    description: A fetched git ref. The job fails if a policy is looser than it was there.
    default: ""
  signing-key:
    description: The text of a private key, from a secret, with which to sign the bundles.
    default: ""
  trust-model:
    description: Allows model formats that run code, such as pickle, when it is `true`.
    default: "false"
  extras:
    description: Extras of fairgate to install, such as `onnx,xgboost`.
    default: ""
  requirements:
    description: A pip requirements file, for plugins and for the libraries that a model needs.
    default: ""
  python-version:
    description: The Python that runs fairgate.
    default: "3.12"
  artifact-name:
    description: Of the artifact that holds the evidence. It must be unique in the workflow's run.
    default: fairgate-evidence

outputs:
  exit-code:
    description: Of the check. 0 is pass, warn or waived, 1 fail, 2 could not run, 3 inconclusive.
    value: ${{ steps.check.outputs.exit-code }}
  folder:
    description: Holds `evidence/`, `fairgate.sarif`, `junit.xml` and `summary.md`.
    value: ${{ steps.check.outputs.folder }}

# Inputs reach the shell as variables, never as part of a script.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - id: install
      name: Install fairgate
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.extras }}
        REQUIREMENTS: ${{ inputs.requirements }}
      run: |
        venv=$(mktemp -d "$RUNNER_TEMP/fairgate-venv-XXXXXX")
        "$PYTHON" -m venv "$venv"
        "$venv/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}" \
          ${REQUIREMENTS:+"--requirement=$REQUIREMENTS"}
        echo "fairgate=$venv/bin/fairgate" >> "$GITHUB_OUTPUT"

    - id: check
      name: Run the gate
      shell: bash
      env:
        FAIRGATE: ${{ steps.install.outputs.fairgate }}
        POLICIES: ${{ inputs.policies }}
        DATA: ${{ inputs.data }}
        MODEL: ${{ inputs.model }}
        SIGNING_KEY: ${{ inputs.signing-key }}
        TRUST_MODEL: ${{ inputs.trust-model }}
      run: |
        mapfile -t policies < <(grep . <<< "$POLICIES")
        folder=$(mktemp -d "$RUNNER_TEMP/fairgate-XXXXXX")
        echo "folder=$folder" >> "$GITHUB_OUTPUT"
        options=(${DATA:+"--data=$DATA"} ${MODEL:+"--model=$MODEL"})
        if [ "$TRUST_MODEL" = true ]; then options+=(--trust-model); fi
        if [ -n "$SIGNING_KEY" ]; then
          key=$(mktemp "$RUNNER_TEMP/fairgate-key-XXXXXX")
          trap 'rm -f "$key"' EXIT
          printf '%s\n' "$SIGNING_KEY" > "$key"
          options+=("--sign=$key")
        fi
        unset SIGNING_KEY

        # The runner must not take a label in the output for a workflow command.
        token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
        echo "::stop-commands::$token"
        code=0
        "$FAIRGATE" check "${options[@]}" --out "$folder/evidence" \
          --report "junit=$folder/junit.xml" --report "sarif=$folder/fairgate.sarif" \
          --report "markdown=$folder/summary.md" -- "${policies[@]}" 2>&1 || code=$?
        echo "::$token::"
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        if [ -f "$folder/summary.md" ]; then cat "$folder/summary.md" >> "$GITHUB_STEP_SUMMARY"; fi
        exit "$code"

    - name: Keep the evidence
      if: ${{ !cancelled() && steps.check.outputs.folder }}
      uses: actions/upload-artifact@v5
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.check.outputs.folder }}
        if-no-files-found: error

    - id: lint
      name: Refuse a loosened policy
      if: ${{ !cancelled() && steps.install.outputs.fairgate && inputs.against }}
      shell: bash
      env:
        FAIRGATE: ${{ steps.install.outputs.fairgate }}
        POLICIES: ${{ inputs.policies }}
        AGAINST: ${{ inputs.against }}
      run: |
        mapfile -t policies < <(grep . <<< "$POLICIES")
        token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
        echo "::stop-commands::$token"
        trap 'echo "::$token::"' EXIT
        "$FAIRGATE" lint "--against=$AGAINST" -- "${policies[@]}" 2>&1
