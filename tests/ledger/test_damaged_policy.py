from ledger.holds.cache import HoldCache
from ledger.models import PolicyVersion, Workflow


def test_a_policy_that_cannot_be_read_stops_no_other_workflow(shop):
    shop.publish("order")
    shop.publish("booking")
    damaged = PolicyVersion.objects.create(workflow_id="booking", version=2, document="{", author="admin")
    Workflow.objects.filter(name="booking").update(policy=damaged)

    holds = HoldCache()
    holds.refresh()
    assert (holds.latest_policy("order").workflow, holds.latest_policy("booking")) == ("order", None)
    assert shop.run("order", "ORD-7").state == "completed"
