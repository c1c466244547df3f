from ledger.models.delivery import Delivery
from ledger.models.heartbeat import Heartbeat
from ledger.models.identifiers import OperationKey, SearchTerm
from ledger.models.journal import Entry
from ledger.models.participant import Participant, RateSlot
from ledger.models.run import Run
from ledger.models.step import Step
from ledger.models.workflow import PolicyVersion, RecoveryRule, Workflow

__all__ = [
    "Delivery",
    "Entry",
    "Heartbeat",
    "OperationKey",
    "Participant",
    "PolicyVersion",
    "RateSlot",
    "RecoveryRule",
    "Run",
    "SearchTerm",
    "Step",
    "Workflow",
]
