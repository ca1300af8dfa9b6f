-- Format 3 has the same tables. Package upgrade rewrites their rows afterwards,
-- in this transaction, and the lock keeps older builds from adding any meanwhile.
LOCK planstep_plans;

CREATE OR REPLACE FUNCTION planstep_refuse_older_build() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'it has format version 3, which is newer than this build''s, and was left as it is; upgrade planstep';
END
$$;

DROP TRIGGER IF EXISTS planstep_format ON planstep_plans;

CREATE TRIGGER planstep_format BEFORE INSERT OR UPDATE OR DELETE ON planstep_plans
    FOR EACH STATEMENT WHEN (current_setting('planstep.format', true) IS DISTINCT FROM '3')
    EXECUTE FUNCTION planstep_refuse_older_build();
