from django.db import connection


def everything_stored():
    """Every row of every table, as text."""
    with connection.cursor() as cursor:
        rows = []
        for table in connection.introspection.table_names(cursor):
            cursor.execute(f'SELECT whole::text FROM "{table}" whole')
            rows += [row for (row,) in cursor.fetchall()]
    return "\n".join(rows)
