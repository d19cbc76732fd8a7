version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocheckcompilerdirectives
    - gocyclo
    - lll
    - misspell
    - nilnesserr
    - nolintlint
    - unconvert
    - usetesting
    - wastedassign
  settings:
    gocyclo:
      min-complexity: 20
    lll:
      line-length: 120
      tab-width: 4
    errorlint:
      comparison: false # readers return io.EOF itself
    staticcheck:
      # The defaults, less QF1010: a []uint8 of codes is no text.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1010]
    nolintlint:
      require-explanation: true
      require-specific: true

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
