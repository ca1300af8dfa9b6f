-- Ids, keys and values are bytea, because text refuses NUL bytes and depends on
-- the database's encoding.

-- Every operation rewrites a plan's row. The options keep it uncompressed up to
-- a page, with room beside it for its next version.
CREATE TABLE planstep_plans (
    id     bytea PRIMARY KEY,
    header bytea NOT NULL,
    graph  bytea NOT NULL
) WITH (fillfactor = 30, toast_tuple_target = 8160);

CREATE TABLE planstep_records (
    plan  bytea NOT NULL,
    key   bytea NOT NULL,
    value bytea NOT NULL,
    PRIMARY KEY (plan, key)
);

CREATE TABLE planstep_tags (
    tag     text COLLATE "C" NOT NULL,
    created bigint NOT NULL, -- microseconds since 1970
    plan    bytea NOT NULL,
    PRIMARY KEY (tag, created, plan)
);

CREATE INDEX planstep_tags_of_plan ON planstep_tags (plan);
