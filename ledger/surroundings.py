"""The rules' questions about the world, answered from the database and this installation."""

from typing import Any

from ledger import callback_urls, calls
from ledger.calls import secrets
from ledger.models import OperationKey, Run, Step
from ledger.rules.states import HOLDING
from ledger.rules.surroundings import Surroundings


def surroundings_of(run: Run, **overrides: Any) -> Surroundings:
    """As they stand these only read, which suits a preview. A worker adds its lease and its gates."""

    def other_holder(participant: str, resource: str) -> str | None:
        resource = Step.storable(resource)
        holders = Step.objects.naming(resource).filter(
            participant=participant, resource=resource, state__in=HOLDING
        )
        return next((str(id) for id in holders.exclude(run=run.id).values_list("run", flat=True)[:1]), None)

    answers: dict[str, Any] = {
        "env": secrets.env(),
        "callback_url": lambda terms, issue: callback_urls.url_for(
            run.id, terms.step.name, terms.kind, issue
        ),
        "obstacle": calls.obstacle,
        "key_is_taken": lambda participant, key: OperationKey.objects.at(participant, key).exists(),
        "other_holder": other_holder,
    }
    return Surroundings(**answers | overrides)
