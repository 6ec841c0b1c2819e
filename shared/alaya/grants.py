"""What maintenance's role needs in order to clear Postgres's write-ahead log, and see it gone."""

WAL_GRANTS = (
    "GRANT pg_checkpoint TO {role}",
    "GRANT EXECUTE ON FUNCTION pg_switch_wal(), pg_ls_waldir() TO {role}",
)
