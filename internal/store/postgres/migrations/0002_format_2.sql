-- Format 2 has the tables of format 1. A build of format 1 looks at the version
-- only when it connects, so this stops the ones that are connected already.
-- Every write of a plan writes its row in planstep_plans.
-- The function may be there already, since restoring a dump of format 1 leaves it.
CREATE OR REPLACE FUNCTION planstep_refuse_older_build() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'it has format version 2, which is newer than this build''s, and was left as it is; upgrade planstep';
END
$$;

CREATE TRIGGER planstep_format BEFORE INSERT OR UPDATE OR DELETE ON planstep_plans
    FOR EACH STATEMENT WHEN (current_setting('planstep.format', true) IS DISTINCT FROM '2')
    EXECUTE FUNCTION planstep_refuse_older_build();
