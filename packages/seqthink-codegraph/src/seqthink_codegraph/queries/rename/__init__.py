"""Plans a rename without carrying it out.

`plan` finds the places to edit. `clashes` refuses a new name that would change what the code means, and `doubts` lists
the places that cannot be settled, among them those that a library's `conventions` or `reflection` make so. `patch`
turns the edits into a diff, and `answer` writes the reply of `plan_rename`.
"""
