"""`sagaops policy`, as a real process."""

import codecs

import pytest
from django.core.management import CommandError, call_command

from ledger.access.models import AuditEntry
from ledger.policy.load import load
from tests.fixtures.editor import BOOKING, conductor_files, long_policy
from tests.fixtures.people import api_as


@pytest.fixture
def saved(tmp_path):
    def save(content, name="policy.yaml"):
        (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return save


def test_check_lists_the_problems_that_the_api_does_with_no_database(fresh_install, saved, admin):
    source = (
        long_policy(2).replace("127.0.0.1", "pay.example").replace("    do:", "    expires_after: 3\n    do:")
    )
    file = saved(source)

    result = fresh_install.run("policy", "check", file)

    errors = api_as(admin).put("/workflows/long", source, "application/yaml").json()["errors"]
    assert (result.returncode, len(errors)) == (1, 3)
    for error in errors:
        listed = f"{file}:{error['line']}: error: {error['field']}: {error['message']}\n    {error['hint']}\n"
        assert listed in result.stderr
    assert result.stderr.endswith("has 3 errors.\n")
    assert not fresh_install.cluster.folder.exists()


def test_a_file_that_cannot_be_read_gets_one_line(saved):
    large = saved(b"#" * (2**20 + 1))

    for file, why in [(large, "it is larger than 1 MB"), (f"{large}.gone", "No such file or directory")]:
        with pytest.raises(CommandError) as refusal:
            call_command("policy", "check", file)
        assert (refusal.value.returncode, str(refusal.value)) == (2, f"Cannot read {file}: {why}.")


def test_what_is_exported_is_what_was_published(stack, saved, capsys):
    source = f"# Café\n{BOOKING}"
    file = saved(codecs.BOM_UTF8 + source.replace("\n", "\r\n").encode())

    published = stack.run("policy", "publish", file, "--reason", "First.")
    exported = stack.run("policy", "export", "booking", "--version", "1", PYTHONIOENCODING="ascii")
    call_command("policy", "publish", saved(exported.stdout))

    assert (published.returncode, published.stdout) == (0, "Published version 1 of booking.\n")
    assert exported.stdout == source
    assert capsys.readouterr().out == "No change from version 1 of booking.\n"
    with pytest.raises(CommandError, match="Did you mean `booking`"):
        call_command("policy", "export", "boking")
    audited = AuditEntry.objects.order_by("id").values_list("kind", "reason")
    assert list(audited) == [("policy.publish", "First."), ("policy.export", "")]


def test_an_import_lists_its_open_questions_and_passes_check_once_they_are_answered(
    fresh_install, saved, capsys
):
    files = [saved(text, f"{index}.json") for index, text in enumerate(conductor_files())]
    answers = ["--undo", "free_seat=hold_seat", "--undo=page_ops = quote", "--irreversible", "ticket"]

    call_command("policy", "import-conductor", *files, *answers)
    answered = fresh_install.run(
        "policy", "import-conductor", *files, *answers, "--value", "facts.output.result.trip=input.trip"
    )
    checked = fresh_install.run("policy", "check", saved(answered.stdout))

    assert "What stands for facts.output.result.trip?" in capsys.readouterr().err
    assert "any 5xx" in answered.stderr
    assert (answered.returncode, checked.returncode) == (0, 0)
    assert load(answered.stdout).steps[0].undo.body == {"trip": "${input.trip}"}
    assert not fresh_install.cluster.folder.exists()
