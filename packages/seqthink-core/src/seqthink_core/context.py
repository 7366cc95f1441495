"""The store and what works on it, put together from the settings."""

from seqthink_common.cli.settings import RECEIPTS, Settings
from seqthink_common.receipts.ledger import Ledger
from seqthink_core.evidence.checker import Checker
from seqthink_core.injection_filter import InjectionFilter
from seqthink_core.reasoning.staleness import StalenessCache
from seqthink_core.settings import INJECTION, MAX_HISTORY_SIZE, store_path
from seqthink_core.storage.store import Store, project_of


class Context:
    """Opens nothing until it is used."""

    def __init__(self, settings: Settings) -> None:
        self.store = Store(store_path(settings), project_of(settings.roots))
        self.staleness = StalenessCache()
        self.injection_filter = InjectionFilter(settings[INJECTION])
        self.most_live = settings[MAX_HISTORY_SIZE]
        self._ledger = Ledger(settings.home) if settings[RECEIPTS] == "on" else None
        self.checker = Checker(self._ledger, settings.roots, self.injection_filter)

    def close(self) -> None:
        self.store.close()
        if self._ledger:
            self._ledger.close()
