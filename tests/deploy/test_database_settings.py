from django.db import connection


def test_sessions_cannot_sit_on_locks_or_compile_queries(db):
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT current_setting('idle_in_transaction_session_timeout'), current_setting('jit')"
        )
        assert cursor.fetchone() == ("30s", "off")
