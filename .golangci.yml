version: "2"

run:
  tests: true
  timeout: 5m

linters:
  default: standard
  enable:
    - errorlint
    - forbidigo
    - gocritic
    - misspell # with no locale, so British spelling passes
    - nolintlint
    - revive
    - unconvert
  settings:
    errcheck:
      # Nothing can be done about a failed write to the terminal.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^lua\.LTable\.(RawSet|RawSetH|RawSetString|Next)$
          msg: the sandbox keeps keys in its own way; see its doc.go
    gocritic:
      disabled-checks: [captLocal] # gopher-lua's state is called L everywhere
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: context-as-argument
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: increment-decrement
        - name: indent-error-flow
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unexported-return
        - name: var-declaration
        - name: var-naming
  exclusions:
    rules:
      # Tests misspell names on purpose, to see the suggestions.
      - path: _test\.go
        linters: [misspell]
      # It compares with plain gopher-lua.
      - path: tests/bench/polled\.go
        linters: [forbidigo]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
