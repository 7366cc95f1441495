"""Finds text that tries to give a model orders. A filter for known English wordings, not a guarantee."""

from seqthink_common.injection.scanner import REDACTION, Injection, find_injections, redact

__all__ = ["REDACTION", "Injection", "find_injections", "redact"]
