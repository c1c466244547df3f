from review.models.case import Case
from review.models.proposal import Proposal

__all__ = ["Case", "Proposal"]
