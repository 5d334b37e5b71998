# Copy to .github/workflows/ in a repository that holds baseline.csv, and tilesim as the submodule tilesim/.
name: performance model
on: [push, pull_request]

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - name: Build tilesim and check the baseline
        run: tilesim/scripts/tilesim check baseline.csv --junit check.xml
      - name: Keep the report
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: check
          path: check.xml
