"""Run history and the audit log, as pages and as exports."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from functools import partial
from typing import Any, Generic, TypeVar

from django import forms
from django.conf import settings
from django.db import connection
from django.http import HttpResponse, QueryDict, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from ledger.access.gate import ActorRequest
from ledger.access.models import User
from ledger.access.roles import STAFF
from ledger.filters import AuditFilter, Period, RunFilter
from ledger.models import PolicyVersion, RecoveryRule, Run, Step, Workflow
from ledger.paging import paginate
from ledger.policy.values import BadInput, to_json
from ledger.rules.states import RunState, StepState
from review.api import audit
from review.exports import Row, export
from review.states import LOOKS
from review.views.guards import requires
from review.views.queue import filter_of

RUN_COLUMNS = "id workflow version key state label steps case attended created_at ended_at erased_at head"
CASE_COLUMNS = (
    "id run workflow key state team owner cause summary step operation participant "
    "opened_at due_at resolved_at resolved_by resolution"
)

# One step down the index for each kind, where DISTINCT would read every entry.
_KINDS = """
    WITH RECURSIVE kinds AS (
        SELECT min(kind) AS kind FROM access_auditentry
        UNION ALL
        SELECT (SELECT min(kind) FROM access_auditentry WHERE kind > kinds.kind) FROM kinds WHERE kind > ''
    )
    SELECT kind FROM kinds WHERE kind > ''
"""

Filter = TypeVar("Filter", bound=Period)


class FilterBar(forms.Form, Generic[Filter]):
    """Draws a filter and its errors. The filter's own schema reads it, as it does for the API."""

    def __init__(
        self,
        schema: type[Filter],
        query: QueryDict,
        choices: Mapping[str, Mapping[str, str]],
        *,
        by_day: bool = False,
    ) -> None:
        shown = {name: query.get(name, "").strip() for name in schema.model_fields}
        super().__init__(shown, label_suffix="")
        self.chosen: Filter | None = None
        faults = []
        try:
            self.chosen = schema.read(shown)
        except BadInput as refusal:
            faults = refusal.problems
        self.narrowed = any(shown.values())

        for name in sorted(shown, key=lambda name: name in Period.model_fields):
            value, widget = getattr(self.chosen, name, None), forms.TextInput({"autocomplete": "off"})
            if isinstance(value, datetime):
                shown[name], kind = _as_input(shown[name], timezone.localtime(value))
                widget = forms.TextInput({"type": kind, "step": 1})
            elif name in Period.model_fields and not shown[name]:
                widget = forms.TextInput({"type": "date" if by_day else "datetime-local"})
            elif value is not None:
                shown[name] = str(value).lower() if isinstance(value, bool) else str(value)
            label = schema.model_fields[name].title or name.capitalize()
            self.fields[name] = forms.CharField(label=label, required=False, widget=widget)
            if name in choices:
                options = {"": "Any", **choices[name]}
                options.setdefault(shown[name], shown[name])
                self.fields[name].widget = forms.Select(choices=list(options.items()))
        for name, message in faults:
            self.add_error(name, f"{message}.")


def _as_input(given: str, local: datetime) -> tuple[str, str]:
    """A day stays a day, since a period that ends with it takes in all of it."""
    with suppress(ValueError):
        return date.fromisoformat(given).isoformat(), "date"
    return local.replace(tzinfo=None).isoformat(timespec="seconds"), "datetime-local"


@requires(*STAFF)
@require_safe
def runs(request: ActorRequest) -> HttpResponse:
    participants = RecoveryRule.objects.exclude(participant="").values_list("participant", flat=True)
    choices = {
        "workflow": _named(Workflow.objects.values_list("name", flat=True)),
        "state": {"under_way": "Under way"} | {state.value: LOOKS[state].word for state in RunState},
        "step_state": {state.value: LOOKS[state].word for state in StepState},
        "participant": _named(participants.order_by().distinct()),
        "attended": {"true": "Yes", "false": "No"},
    }
    bar = FilterBar(RunFilter, request.GET, choices)
    page = bar.chosen and bar.chosen.page(cursor=request.GET.get("cursor", ""))
    context = {"bar": bar, "page": page, "rows": page and _run_rows(page.items), "url": settings.SAGAOPS_URL}
    return render(request, "audit/runs.html", context, status=200 if page else 422)


@requires(*audit.MAY_AUDIT)
@require_safe
def audit_log(request: ActorRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute(_KINDS)
        kinds = _named(kind for (kind,) in cursor.fetchall())
    bar = FilterBar(AuditFilter, request.GET, {"kind": kinds}, by_day=True)
    bar.fields["actor"].widget.attrs["list"] = "actors"
    if not bar.data["run"]:
        del bar.fields["run"]  # Nobody types a run's id: its page links here.
    page = bar.chosen and bar.chosen.page(cursor=request.GET.get("cursor", ""))
    actors = User.objects.values_list("username", flat=True)
    rows = [row | {"details": _details(row["data"])} for row in audit.shown(page.items if page else [])]
    context = {"bar": bar, "page": page, "rows": rows, "actors": actors}
    return render(request, "audit/log.html", context, status=200 if page else 422)


@requires(*STAFF)
@require_safe
def export_runs(request: ActorRequest, format: str) -> StreamingHttpResponse:
    chosen = RunFilter.read(request.GET.dict())
    filters = chosen.model_dump(exclude_none=True)
    return export(
        request,
        "runs",
        format,
        columns=RUN_COLUMNS.split(),
        filters=filters,
        page=chosen.page,
        rows=_run_rows,
    )


@requires(*audit.MAY_AUDIT)
@require_safe
def export_audit_log(request: ActorRequest, format: str) -> StreamingHttpResponse:
    chosen = AuditFilter.read(request.GET.dict())
    columns, filters = list(audit.AuditEntryOut.model_fields), chosen.model_dump(exclude_none=True)
    return export(
        request, "audit", format, columns=columns, filters=filters, page=chosen.page, rows=audit.shown
    )


@requires(*STAFF)
@require_safe
def export_cases(request: ActorRequest, format: str) -> StreamingHttpResponse:
    chosen = filter_of(request)
    return export(
        request,
        "cases",
        format,
        columns=CASE_COLUMNS.split(),
        filters={"tab": chosen.tab, **chosen.criteria},
        page=partial(paginate, chosen.cases(request.user).order_by("id")),
        rows=lambda cases: (vars(case) | {"run": case.run_id, "cause": case.kind} for case in cases),
    )


def _details(data: dict[str, Any]) -> list[str]:
    return [
        f"{name}: {value if isinstance(value, str) else to_json(value)}"
        for name, value in data.items()
        if value is not None
    ]


def _named(names: Iterable[str]) -> dict[str, str]:
    return {name: name for name in sorted(names)}


def _run_rows(runs: list[Run]) -> list[Row]:
    steps: dict[Any, dict[str, str]] = defaultdict(dict)
    for run_id, name, state in Step.objects.filter(run__in=runs).values_list("run", "name", "state"):
        steps[run_id][name] = state
    pinned = PolicyVersion.objects.filter(id__in={run.policy_id for run in runs})
    versions = dict(pinned.values_list("id", "version"))
    return [
        vars(run)
        | {
            "workflow": run.workflow_id,
            "version": versions.get(run.policy_id),
            "label": run.label,
            "steps": steps[run.id],
            "outcomes": steps[run.id].items(),  # A template would take a step named `items` for the method.
            "case": run.case_id,
            "head": run.head.hex(),
            "took": run.ended_at and run.ended_at - run.created_at,
        }
        for run in runs
    ]
