"""The store and what works on it, put together from the settings."""

from seqthink_common.cli.settings import RECEIPTS, Settings
from seqthink_common.receipts.ledger import Ledger
from seqthink_core.activity.tracker import Tracker
from seqthink_core.evidence.checker import Checker
from seqthink_core.hooks.inbox import Inbox
from seqthink_core.injection_filter import InjectionFilter
from seqthink_core.reasoning.staleness import StalenessCache
from seqthink_core.settings import CLAIM_CHECK, INJECTION, MAX_HISTORY_SIZE, store_path
from seqthink_core.storage.store import Store


class Context:
    """Opens nothing until it is used."""

    def __init__(self, settings: Settings) -> None:
        self.store = Store(store_path(settings), settings.roots.project)
        self.staleness = StalenessCache()
        self.injection_filter = InjectionFilter(settings[INJECTION])
        self.most_live = settings[MAX_HISTORY_SIZE]
        self._ledger = Ledger(settings.home) if settings[RECEIPTS] == "on" else None
        self.checker = Checker(self._ledger, settings.roots, self.injection_filter)
        self.inbox = Inbox(settings.home.data)
        self.tracker = Tracker(
            self.store, self._ledger, self.inbox if store_path(settings) else None, settings.roots, settings.home
        )
        self.checks_claims = settings[CLAIM_CHECK] == "on" and self._ledger is not None

    def close(self) -> None:
        self.store.close()
        if self._ledger:
            self._ledger.close()
