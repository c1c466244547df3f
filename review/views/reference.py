"""The API's reference page, drawn from its OpenAPI document. No "try it" button: these routes move money."""

from collections import defaultdict
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.openapi.docs import DocsBase

from ledger.access.roles import EVERYONE
from ledger.api.auth import allow


def for_every_role(view: Callable[..., HttpResponse]) -> Any:
    """By session or by token, so that a client generator can fetch the document."""
    check = allow(*EVERYONE)

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        check(request)
        return view(request, **kwargs)

    return guarded


class Reference(DocsBase):
    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        document = api.get_openapi_schema()
        groups = defaultdict(list)
        for path, methods in document["paths"].items():
            for method, operation in methods.items():
                groups[operation.get("tags", ["Routes"])[0]].append(_route(method, path, operation))
        context = {
            "base_url": settings.SAGAOPS_URL,
            "document_url": self.get_openapi_url(api, kwargs),
            "groups": dict(groups),
            "objects": {
                name: _fields(shape) for name, shape in sorted(document["components"]["schemas"].items())
            },
        }
        return render(request, "reference.html", context)


def _route(method: str, path: str, operation: dict[str, Any]) -> dict[str, Any]:
    return operation | {
        "method": method.upper(),
        "path": path,
        "roles": operation["x-roles"],
        "fields": [
            _field(each["name"], each["schema"], each["required"]) for each in operation["parameters"]
        ],
        "body": _content(operation.get("requestBody", {})),
        "answers": {status: _content(answer) for status, answer in operation["responses"].items()},
    }


def _content(message: dict[str, Any]) -> list[dict[str, str]]:
    return [_type(content.get("schema", {})) for content in message.get("content", {}).values()]


def _fields(shape: dict[str, Any]) -> list[dict[str, Any]]:
    if "properties" not in shape:
        return [_field("value", shape, required=True)]
    return [
        _field(name, field, name in shape.get("required", ())) for name, field in shape["properties"].items()
    ]


def _field(name: str, shape: dict[str, Any], required: bool) -> dict[str, Any]:
    return {
        "name": name,
        "type": _type(shape),
        "required": required,
        "description": shape.get("description", ""),
    }


def _type(shape: dict[str, Any]) -> dict[str, str]:
    """A type in words, and the name of the object that it refers to, if any."""
    if "$ref" in shape:
        name = shape["$ref"].rpartition("/")[2]
        return {"words": name, "object": name}
    if "items" in shape:
        item = _type(shape["items"])
        return item | {"words": f"list of {item['words']}"}
    if options := [_type(option) for option in shape.get("anyOf") or shape.get("allOf") or ()]:
        return options[0] | {"words": " or ".join(option["words"] for option in options)}
    return {
        "words": " | ".join(map(str, shape.get("enum", ())))
        or shape.get("format")
        or shape.get("type", "any")
    }
