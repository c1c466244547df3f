from django.db import connection


def everything_stored():
    """Every row of every table, as text."""
    with connection.cursor() as cursor:
        cursor.execute("SET bytea_output = escape")  # In hexadecimal, no search would find a secret.
        rows = []
        for table in connection.introspection.table_names(cursor):
            cursor.execute(f'SELECT whole::text FROM "{table}" whole')
            rows += [row for (row,) in cursor.fetchall()]
        cursor.execute("RESET bytea_output")
    return "\n".join(rows)
