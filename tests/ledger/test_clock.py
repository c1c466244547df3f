import time
from datetime import timedelta

from django.db import connection

from ledger import clock


def database_time():
    with connection.cursor() as cursor:
        cursor.execute("SELECT clock_timestamp()")
        return cursor.fetchone()[0]


def test_time_is_the_databases_and_is_asked_again_only_after_a_jump_or_a_while(
    db, monkeypatch, django_assert_num_queries
):
    real, own = time.time, clock.Clock()
    own.now()
    with django_assert_num_queries(0):
        own.now()

    monkeypatch.setattr(time, "time", lambda: real() + 3600)
    with django_assert_num_queries(1):
        told = own.now()
    assert abs(database_time() - told) < timedelta(seconds=30)

    monkeypatch.setattr(clock, "TRUSTED_SECONDS", 0)
    with django_assert_num_queries(1):
        own.now()
