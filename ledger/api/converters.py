"""Parts of a route, in any letter case: `{id:run_id}` and `{name:name}`."""

from django.urls.converters import StringConverter, UUIDConverter


class Id(UUIDConverter):
    """Swift and SQL Server write a UUID in capitals."""

    regex = UUIDConverter.regex.replace("a-f", "a-fA-F")


class Name(StringConverter):
    def to_python(self, value: str) -> str:
        return value.strip().lower()
