"""What looks like a secret, and how it is kept out of stores, exports and the environment of commands.

`names` has the words that announce a secret, and `shapes` the secrets that show by their form alone. `values` tells a
secret from the code or placeholder that may stand in its place. `labels` finds the values that follow such a word, and
`verdicts` judges them. `nearby` and `private_keys` find the rest, and `masking` replaces all that was found.

Hooks import this folder on every event, so a pattern is compiled only when a text has one of its trigger words.
"""

from seqthink_common.secrets.masking import MASK, is_secret_variable, mask
from seqthink_common.secrets.names import is_secret_name

__all__ = ["MASK", "is_secret_name", "is_secret_variable", "mask"]
