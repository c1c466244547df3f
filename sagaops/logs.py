"""Log lines that say what happened to which run, and never what the run carried."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

import psycopg

# The only `extra` keys that are written: libraries attach whole requests and task arguments.
FIELDS = ("run", "workflow", "step", "operation", "participant", "case", "child", "pid")
# These describe the machinery. Any other exception's message may quote the data that caused it.
QUOTABLE_ERRORS = (OSError, ImportError, NameError, AttributeError, psycopg.OperationalError)


def _message(record: logging.LogRecord) -> str:
    if request := getattr(record, "request", None):
        # Django names the path, which for a callback is a credential; the route's pattern is not.
        route = (
            f"/{match.route}" if (match := getattr(request, "resolver_match", None)) else "an unknown route"
        )
        return f"{request.method} {route} answered {getattr(record, 'status_code', 'an error')}"
    if record.name == "celery.app.trace" and (task := getattr(record, "data", None)):
        return f"Task {task['name']} {task.get('description', 'ended')}"
    return record.getMessage()


def _trace(error: BaseException) -> str:
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    summary = f"{name}: {error}" if isinstance(error, QUOTABLE_ERRORS) else name
    own = "".join(traceback.format_tb(error.__traceback__)) + summary
    return f"{_trace(cause)}\nwhich led to\n{own}" if cause else own


def _entry(record: logging.LogRecord) -> dict[str, Any]:
    entry = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "process": record.process,
        "message": _message(record),
        **{field: getattr(record, field) for field in FIELDS if hasattr(record, field)},
    }
    if record.exc_info and record.exc_info[1]:
        entry["error"] = _trace(record.exc_info[1])
    return entry


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_entry(record), default=str)


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        fields = "".join(f" {field}={entry[field]}" for field in FIELDS if field in entry)
        line = f"{self.formatTime(record, '%H:%M:%S')} {entry['level']:<7} {entry['message']}{fields}"
        return f"{line}\n{entry['error']}" if "error" in entry else line
