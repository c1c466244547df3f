import pytest

from ledger.access.roles import Role
from ledger.models import Run
from ledger.rules.states import ENDED
from tests.faults import sagas
from tests.faults.judge import failures, judge
from tests.fixtures.people import add_user, api_as
from tests.fixtures.stack import wait_until


class Site:
    """The sample sagas, with participants that do not deduplicate. The test starts the processes."""

    def __init__(self, stack, world):
        self.stack, self.world = stack, world
        self.user = add_user("everyone", Role.SERVICE, Role.OPERATOR, Role.ADMIN)
        self.api = api_as(self.user)
        self.started = {}
        stack.env["SAGAOPS_ENV_DEMO_URL"] = world.url
        sagas.forget_keys(world)

    def publish(self, *, settles_within=1, timeout=30):
        """By default no call times out, however busy the machine."""
        sagas.publish_all(self.api, settles_within=settles_within, timeout=timeout)

    def start(self, workflow, *keys):
        answer = self.api.post("/runs/batch", {"runs": [sagas.order_for(workflow, key) for key in keys]})
        self.started |= {item["run"]["key"]: item["run"]["id"] for item in answer.json()["items"]}

    def wait_for_ends(self):
        unfinished = Run.objects.exclude(state__in=ENDED).values_list("key", "state")
        wait_until(lambda: not unfinished.exists(), explain=lambda: str(list(unfinished)))

    def failures(self, **known):
        return failures(judge(self.api, self.stack, self.world.books, started=self.started, **known))


@pytest.fixture
def site(stack, world):
    return Site(stack, world)
