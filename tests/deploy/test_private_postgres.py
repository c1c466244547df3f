import pytest
from django.core.management import CommandError

from sagaops.local.postgres import Cluster


def test_data_of_a_version_that_is_not_installed_is_refused_by_name(tmp_path):
    cluster = Cluster(tmp_path)
    cluster.data.mkdir(parents=True)
    (cluster.data / "PG_VERSION").write_text("1\n")  # A part of every real version's number.
    with pytest.raises(CommandError, match="made by PostgreSQL 1, which") as refusal, cluster.running():
        pass
    assert refusal.value.returncode == 2  # From `verify`, 1 would mean an alteration.
