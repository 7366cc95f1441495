"""What a change can break, and which tests should run.

`changes` says what changed, from the caller's arguments or from `git`. The rest is worked out at two grains:

- By file, and generously: `dependents` follows imports, files that are named in `strings`, and calls through
  `interfaces`. That gives every file and test that may be affected.
- By definition: `reach` follows the `steps` between the `units` of code. That tells which of those tests are likely.

`routes` adds the tests that come through HTTP. `tests` puts them in order, and `answer` writes
the reply of `get_impact`.
"""
