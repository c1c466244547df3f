from django.db import migrations

# A payload is 16 bytes of salt, and then a line of JSON. One that is damaged is for `verify` to report.
EVIDENCE = r"""
    CREATE FUNCTION ledger_evidence(bytea) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT AS $$
    BEGIN
        RETURN split_part(convert_from(substr($1, 17), 'LATIN1'), E'\n', 1)::json ->> 'evidence';
    EXCEPTION WHEN data_exception THEN
        RETURN NULL;
    END $$
"""
INDEX = """
    CREATE INDEX evidence_by_wording ON ledger_entry USING gin (access_pieces(ledger_evidence(sealed)))
    WITH (fastupdate = off) WHERE kind IN ('attested', 'proposed', 'masked')
"""


class Migration(migrations.Migration):
    dependencies = [
        ("access", "0004_reasons_found_by_wording"),
        ("ledger", "0011_teams"),
    ]

    operations = [
        migrations.RunSQL([EVIDENCE], "DROP FUNCTION ledger_evidence"),
        migrations.RunSQL([INDEX], "DROP INDEX evidence_by_wording"),
    ]
