"""The three sample sagas, against participants that apply a repeated request again."""

from sagaops.demo import WORKFLOWS
from sagaops.demo.participants.operations import BY_NAME, PARTICIPANTS
from tests.fixtures.participants import SampleWorld

# For each step, what the books call its operation and its reverse. None is for a correction made by hand.
STEPS = {
    "booking": {"hold": "release", "invoice": "void", "email": None},
    "order": {"reserve": "release", "charge": "refund", "ship": "recall"},
    "capacity": {"reserve": "release", "capture": "refund", "confirm": "retract"},
}


def operation_of(workflow, step, kind):
    return step if kind == "do" else STEPS[workflow][step]


def forget_keys(world):
    world.ignores_keys = set(PARTICIPANTS)


def policy(workflow, *, settles_within, timeout=2):
    """Nobody honours a key. Every call of `order` has a lookup, one step of `capacity`, none of `booking`."""
    document = SampleWorld.policy(workflow)
    for contract in document["participants"].values():
        contract.pop("idempotent_for", None)
        contract |= {"settles_within": f"{settles_within}s", "timeout": f"{timeout}s"}
    if workflow == "order":
        document["review"]["recheck"] = "2s"
        for step in document["steps"]:
            for kind in ("do", "undo"):
                operation = BY_NAME[step["participant"], operation_of(workflow, step["name"], kind)]
                step[kind]["lookup"] = {
                    "get": "/operations/${operation.key}",
                    "done": f"body.state == '{operation.state}'",
                    "absent": "body.error == 'no_such_operation'",
                    "tries": 2,
                    "every": "300ms",
                }
    return document


def publish_all(api, **contract):
    for workflow in WORKFLOWS:
        published = api.put(f"/workflows/{workflow}", policy(workflow, **contract))
        assert published.status_code == 201, published.content


def order_for(workflow, key):
    return {"workflow": workflow, "key": key, "input": SampleWorld.input(workflow, key)}
