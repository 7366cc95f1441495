"""Recommends tools from the wording of a thought.

`recommender` is the way in. A `catalog` describes the tools, and `features` reads the thought. `ranking` turns the two
into probabilities, from the catalogue's `cues`, the tools' `descriptions` and the fitted weights in `weights.json`.
"""
