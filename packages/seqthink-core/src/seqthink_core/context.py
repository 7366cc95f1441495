"""The store and what works on it, put together from the settings."""

from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.trees import Trees
from seqthink_common.state.settings import RECEIPTS, Settings
from seqthink_core.activity.tracker import Tracker
from seqthink_core.evidence.checker import Checker
from seqthink_core.injection_filter import InjectionFilter
from seqthink_core.reasoning.staleness import StalenessCache
from seqthink_core.settings import CLAIM_CHECK, INJECTION, MAX_HISTORY_SIZE, STATUS, store_path
from seqthink_core.storage.inbox import Inbox
from seqthink_core.storage.store import Store


class Context:
    """Opens nothing until it is used."""

    def __init__(self, settings: Settings) -> None:
        self.store = Store(store_path(settings), settings.roots.project)
        self.staleness = StalenessCache()
        self.injection_filter = InjectionFilter(settings[INJECTION])
        self.most_live = settings[MAX_HISTORY_SIZE]
        self.ledger = Ledger(settings.home) if settings[RECEIPTS] == "on" else None
        self.checker = Checker(self.ledger, settings.roots, self.injection_filter)
        self.inbox = Inbox(settings.home.data)
        is_on_disk = store_path(settings) is not None
        self.trees = self.ledger.trees if self.ledger and is_on_disk else Trees(settings.home, in_memory=not is_on_disk)
        """The history of the files of the project and its worktrees."""
        self.tracker = Tracker(self.store, self.ledger, self.inbox if is_on_disk else None, settings.roots, self.trees)
        # Without the ledger no command is recorded, and every check would seem not to have run.
        self.checks_claims = settings[CLAIM_CHECK] == "on" and self.ledger is not None
        self.shows_status = settings[STATUS] == "on" and self.ledger is not None

    def close(self) -> None:
        self.store.close()
        self.trees.close()
        if self.ledger:
            self.ledger.close()
