"""What one step does to its session, and what follows from the steps so far.

`recording` adds a thought. It carries a `turn` past each rule in order: `lines` places the step on its branch,
`assumptions` opens and settles premises, `ruled_out` notices a return to a dead end, `choices` weighs and selects among
`options`, and `stops` reviews a pause or an end. `repeats` and `plans` run just before it.

`staleness` works out which steps rest on a refuted assumption. `matching` and `decision_cues` read plain English, and
keep no state.
"""
