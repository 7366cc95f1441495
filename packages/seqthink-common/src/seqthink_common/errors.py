"""Failures that someone can fix. Their text is shown as it is; any other exception is our bug, and is only logged.

SeqthinkError
├── ToolError      the caller can change the call
├── SettingError   the user can change a flag, a variable or a file
└── StoreError     a store cannot be read or written
    └── StoreBusy  another writer holds it, and a later try may work
"""


class SeqthinkError(Exception):
    """The message names the cause and the next step."""


class ToolError(SeqthinkError):
    pass


class SettingError(SeqthinkError):
    pass


class StoreError(SeqthinkError):
    pass


class StoreBusy(StoreError):
    pass
