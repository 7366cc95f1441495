name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    name: Build the wheels and bundles
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.11"
      - name: Check that the tag names this version
        run: test "$GITHUB_REF_NAME" = "v$(uv version --short)"
      - run: make test-installs
      - run: make dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/seqthink*
          if-no-files-found: error

  # A job of its own, so that no dependency's code runs with the right to write.
  draft:
    name: Attach them to a draft release
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - name: Create the draft
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          changelog="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/docs/changelog.md"
          gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag \
            --title "seqthink ${GITHUB_REF_NAME#v}" --notes "What is new, and how to upgrade: $changelog"
