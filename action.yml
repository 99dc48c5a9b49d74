name: tagfix
description: Check or fix the tags of Terraform and OpenTofu resources.
branding:
  icon: tag
  color: purple

inputs:
  paths:
    description: Files, directories or dir/... patterns, one on each line.
    default: ./...
  args:
    description: More flags, one on each line, such as --require=Owner or --write.
    default: ""
  since:
    description: Report only what has changed since the branch left this revision, such as origin/main. The checkout needs its history.
    default: ""
  format:
    description: text, json, sarif, junit, github, markdown or html.
    default: github
  output:
    description: A file to save the report in, instead of printing it.
    default: ""

outputs:
  exit-code:
    description: 0 if all is well, 1 for pending changes or errors found, 2 if tagfix could not do its job.
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - name: Build tagfix
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOWORK: "off"
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/tagfix-bin/" ./cmd/tagfix

    - name: Run tagfix
      id: run
      shell: bash
      # Inputs arrive as variables, so that the shell never takes them for code.
      env:
        TAGFIX_PATHS: ${{ inputs.paths }}
        TAGFIX_ARGS: ${{ inputs.args }}
        TAGFIX_SINCE: ${{ inputs.since }}
        TAGFIX_FORMAT: ${{ inputs.format }}
        TAGFIX_OUTPUT: ${{ inputs.output }}
      run: |
        args=(--check "--format=$TAGFIX_FORMAT")
        if [[ -n $TAGFIX_SINCE ]]; then args+=("--since=$TAGFIX_SINCE"); fi
        while read -r line; do
          if [[ -n $line ]]; then args+=("$line"); fi
        done <<<"$TAGFIX_ARGS"$'\n--\n'"$TAGFIX_PATHS"
        if [[ -n $TAGFIX_OUTPUT ]]; then exec >"$TAGFIX_OUTPUT"; fi
        code=0
        "$RUNNER_TEMP/tagfix-bin/tagfix" "${args[@]}" || code=$?
        echo "exit-code=$code" >>"$GITHUB_OUTPUT"
        exit "$code"
