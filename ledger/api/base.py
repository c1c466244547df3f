from typing import Any

from django.http import HttpRequest
from ninja import NinjaAPI
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation
from ninja.parser import Parser

from ledger.api.auth import Allow, undeclared
from ledger.api.problems import MEDIA_TYPE, ProblemDocument, answer_with_problems
from ledger.policy.limits import MAX_INPUT_BYTES
from ledger.policy.values import BadInput, parse_input

# A run's input or an attested output, and the words around it.
MAX_PARSED_BYTES = MAX_INPUT_BYTES + 128 * 1024


class StrictParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        # Without its layout and escapes. Reading 10 MB only to refuse it would take seconds.
        if len(request.body.translate(None, b" \t\r\n")) - 5 * request.body.count(b"\\") > MAX_PARSED_BYTES:
            raise BadInput([("body", "Larger than the limit of 1 MB for an input or an output.")])
        body = parse_input(request.body)
        # A ninja schema reads attributes off any value, so it would take `[]` or `7` for an empty object.
        if not isinstance(body, dict):
            raise BadInput([("body", "Must be a JSON object.")])
        return body


class Api(NinjaAPI):
    """An API that is closed by default, reads bodies strictly, and answers every error with a problem."""

    def __init__(self, **options: Any) -> None:
        super().__init__(auth=undeclared, parser=StrictParser(), **options)
        answer_with_problems(self)

    def operations(self) -> list[Operation]:
        return [
            operation
            for router in self._get_bound_routers()
            for path in router.path_operations.values()
            for operation in path.operations
        ]

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        """Adds to each operation its roles, as `x-roles`, and the problem that any error is."""
        schema = super().get_openapi_schema(**options)
        problem = ProblemDocument.model_json_schema(ref_template="#/components/schemas/{model}")
        schema["components"]["schemas"] |= problem.pop("$defs") | {"Problem": problem}
        roles = {
            operation.operation_id or self.get_openapi_operation_id(operation): sorted(check.roles)
            for operation in self.operations()
            for check in operation.auth_callbacks
            if isinstance(check, Allow)
        }
        for methods in schema["paths"].values():
            for described in methods.values():
                described["x-roles"] = roles.get(described["operationId"], [])
                described["responses"]["default"] = {
                    "description": "A problem",
                    "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
                }
        return schema
