version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - lll
    - misspell
    - unconvert
    - unparam
    - wastedassign
  settings:
    lll:
      line-length: 120
      tab-width: 1
formatters:
  enable:
    - gofmt
