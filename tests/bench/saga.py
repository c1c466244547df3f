"""The work that both coordinators do: reserve, charge, ship. One ship in ten is refused."""

FAIL_EVERY = 10


def input_of(key, number):
    return {"order": key, "amount": 4900, "fail": number % FAIL_EVERY == FAIL_EVERY - 1}


def expected_calls(sagas):
    failures = sagas // FAIL_EVERY
    calls = {"reserve": sagas, "charge": sagas, "ship": sagas, "refund": failures, "release": failures}
    return {operation: count for operation, count in calls.items() if count}


def policy(workflow, url, **more):
    def step(name, participant, undo):
        body = {"order": "${input.order}", "amount": "${input.amount}", "fail": "${input.fail}"}
        return {
            "name": name,
            "participant": f"{workflow}_{participant}",
            "do": {"post": f"/{name}", "body": body},
            "undo": {"post": f"/{undo}", "body": {"id": f"${{steps.{name}.id}}"}},
        }

    steps = [
        step("reserve", "stock", "release"),
        step("charge", "payments", "refund"),
        step("ship", "carrier", "recall"),
    ]
    return {
        "workflow": workflow,
        "input": ["order", "amount"],
        "participants": {each["participant"]: {"url": url} for each in steps},
        "steps": steps,
        **more,
    }
