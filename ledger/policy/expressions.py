"""JMESPath expressions, and the `${...}` templates that hold them. Each is parsed once."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.visitor import TreeInterpreter

from ledger.policy.limits import MAX_EXPRESSION_CHARS
from ledger.policy.problems import Path, excerpt
from ledger.policy.values import to_json

if TYPE_CHECKING:
    from ledger.policy.schema import Target

Scope = Mapping[str, Any]
Fields = tuple[str, ...]
Node = dict[str, Any]

# Room for every expression of every policy version that is in use.
CACHE_SIZE = 8192
PLAIN_PATH = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", re.ASCII)
# A brace, or one of JMESPath's three kinds of quotation, inside which a brace is only text.
BRACE_OR_QUOTE = re.compile(r"""[{}]|(['"`])(?:\\.|(?!\1)[^\\])*+(?:\1|\\?\Z)""", re.DOTALL)
INTERPRETER: Any = TreeInterpreter()


class MissingValue(Exception):
    """A value that a call needs is not there, or cannot be sent (rule 15). It never quotes the value."""

    def __init__(self, expression: str, why: str = "has no value") -> None:
        super().__init__(f"{excerpt(expression)} {why}.")
        self.expression = expression


@dataclass(frozen=True, slots=True)
class Expression:
    tree: Node
    fields: Fields | None  # Set for a plain dotted path, which needs no interpreter.
    reads: frozenset[Fields]  # Each path into the scope, as far as the text spells it out.


@dataclass(frozen=True, slots=True)
class Template:
    """`texts` has one more item than `expressions`, and the two alternate."""

    texts: tuple[str, ...]
    expressions: tuple[str, ...]

    @property
    def is_lone(self) -> bool:
        return self.texts == ("", "")


@lru_cache(maxsize=CACHE_SIZE)
def parse_expression(expression: str) -> Expression:
    if len(expression) > MAX_EXPRESSION_CHARS:
        raise MissingValue(expression, f"is longer than {MAX_EXPRESSION_CHARS:,} characters")
    reads: set[Fields] = set()
    try:
        tree = dict(jmespath.compile(expression).parsed)
        _note(tree, (), reads)
    except (JMESPathError, ValueError, RecursionError):
        raise MissingValue(expression or "${}", "is not a JMESPath expression") from None
    fields = tuple(expression.split(".")) if PLAIN_PATH.fullmatch(expression) else None
    return Expression(tree, fields, frozenset(reads))


def _note(node: Node, at: Fields | None, reads: set[Fields]) -> None:
    if (path := _follow(node, at, reads)) is not None:
        reads.add(path)


def _follow(node: Node, at: Fields | None, reads: set[Fields]) -> Fields | None:
    """Where in the scope `node` leads from `at`, or None once it leads to something computed."""
    children = node["children"]
    match node["type"]:
        case "field":
            return None if at is None else (*at, node["value"])
        case "current" | "identity":
            return at
        case "subexpression" | "index_expression" | "pipe":
            for child in children:
                at = _follow(child, at, reads)
            return at
        case "index" | "slice":
            if at is not None:
                reads.add(at)
        case "projection" | "value_projection" | "filter_projection":
            _note(children[0], at, reads)  # The other children read each element, not the scope.
        case "expref":
            pass
        case _:
            for child in children:
                _note(child, at, reads)
    return None


@lru_cache(maxsize=CACHE_SIZE)
def parse_template(template: str) -> Template:
    """There is no escape character: a literal `${` is the expression `${'${'}`."""
    texts, expressions = [], []
    position = 0
    while (start := template.find("${", position)) >= 0:
        depth = 0
        for token in BRACE_OR_QUOTE.finditer(template, start):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            if not depth:
                break
        else:
            raise MissingValue(template[start:], "has no closing brace")
        texts.append(template[position:start])
        expressions.append(template[start + 2 : token.start()].strip())
        position = token.end()
    return Template((*texts, template[position:]), tuple(expressions))


def evaluate(expression: str, scope: Scope) -> Any:
    """The expression's value, which is None for a path that is not there."""
    parsed = parse_expression(expression)
    value: Any = scope
    if parsed.fields:
        try:
            for field in parsed.fields:
                value = value.get(field)
        except AttributeError:
            return None
        return value
    try:
        value = INTERPRETER.visit(parsed.tree, scope)
        if not isinstance(value, bool):
            to_json(value).encode()  # to_number('nan'), for one, gives what JSON cannot hold.
    except (JMESPathError, ArithmeticError, LookupError, TypeError, ValueError, RecursionError):
        # JMESPath's own message quotes the values.
        raise MissingValue(expression, "cannot be worked out from these values") from None
    return value


def _require(expression: str, scope: Scope) -> Any:
    if (value := evaluate(expression, scope)) is None:
        raise MissingValue(expression)
    return value


def text_of(expression: str, scope: Scope) -> str:
    """The expression's value as it is written inside text."""
    value = _require(expression, scope)
    if isinstance(value, dict | list):
        raise MissingValue(expression, "is a list or an object, where text or a number is needed")
    return value if isinstance(value, str) else to_json(value)


def fill_text(template: str, scope: Scope) -> str:
    if "${" not in template:
        return template
    parsed = parse_template(template)
    pieces = [parsed.texts[0]]
    for expression, text in zip(parsed.expressions, parsed.texts[1:], strict=True):
        pieces += text_of(expression, scope), text
    return "".join(pieces)


def fill(template: Any, scope: Scope, *, strict: bool = True) -> Any:
    """Fill every string in `template`. Unless `strict`, one that lacks a value becomes None."""
    if isinstance(template, dict):
        return {key: fill(item, scope, strict=strict) for key, item in template.items()}
    if isinstance(template, list):
        return [fill(item, scope, strict=strict) for item in template]
    if not isinstance(template, str) or "${" not in template:
        return template
    try:
        parsed = parse_template(template)
        return _require(parsed.expressions[0], scope) if parsed.is_lone else fill_text(template, scope)
    except MissingValue:
        if strict:
            raise
        return None


def as_template(output: Any) -> Any:
    """An `output` may be a bare expression, which stands for the template that holds only it."""
    return f"${{{output}}}" if isinstance(output, str) and "${" not in output else output


def pick(output: Any, scope: Scope) -> Any:
    """What a call's `output` keeps of an answer: by default, the body. What is missing is None."""
    return scope.get("body") if output is None else fill(as_template(output), scope, strict=False)


def leaves(template: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every value in `template` that is not a list or a mapping, with its place."""
    if isinstance(template, dict | list):
        for key, item in template.items() if isinstance(template, dict) else enumerate(template):
            yield from leaves(item, (*path, key))
    else:
        yield path, template


def expressions_in(template: Any) -> list[str]:
    strings = (leaf for _, leaf in leaves(template) if isinstance(leaf, str) and "${" in leaf)
    return [expression for string in strings for expression in parse_template(string).expressions]


def expressions_of(target: "Target") -> list[str]:
    """Every expression in what a call sends, its `key` included."""
    key = getattr(target, "key", None)
    return expressions_in([target.path, target.headers, target.query, target.body, target.form, key])


def names_under(root: str, expression: str) -> frozenset[str]:
    """The NAME of each `root.NAME` that the expression reads."""
    return frozenset(path[1] for path in parse_expression(expression).reads if path[1:] and path[0] == root)


def steps_named(expression: str) -> frozenset[str]:
    return names_under("steps", expression)


@lru_cache(maxsize=CACHE_SIZE)
def names_secret(template: str) -> bool:
    return any(names_under("secret", expression) for expression in expressions_in(template))
