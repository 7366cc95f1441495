"""What looks like a secret, and how it is kept out of stores, exports and the environment of commands.

`masking` is the way in. It replaces what these find:

- `shapes`, the tokens that show by their form, and `private_keys`;
- `places`, such as the password in an address or after `mysql -p`;
- `labels`, the values that follow one of the `names` of a secret. `verdicts` judges each, by how it looks (`values`);
- `nearby`, the scrambled words that only stand near such a name.

Hooks import this folder on every event, so a pattern is compiled only when a text has one of its trigger words.
"""

from seqthink_common.secrets.masking import MASK, is_secret_variable, mask
from seqthink_common.secrets.names import is_secret_name

__all__ = ["MASK", "is_secret_name", "is_secret_variable", "mask"]
