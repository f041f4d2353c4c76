-- Results and what they are judged by. docs/architecture.md explains blocks, lanes and snapshots.

CREATE TABLE builds (
    project_id integer NOT NULL REFERENCES projects,
    id integer NOT NULL,
    name text NOT NULL,
    -- Its place among builds: the execution time and the batch of its first result.
    place_time timestamptz,
    place_batch integer,
    PRIMARY KEY (project_id, id)
);
CREATE INDEX ON builds (project_id, place_time, place_batch);

CREATE TABLE build_names (
    project_id integer NOT NULL,
    folded_name text COLLATE "C" NOT NULL,
    name text NOT NULL,
    build_id integer NOT NULL,
    since bigint NOT NULL,
    PRIMARY KEY (project_id, folded_name),
    FOREIGN KEY (project_id, build_id) REFERENCES builds
);
CREATE INDEX ON build_names (project_id, build_id);

CREATE TABLE environments (
    project_id integer NOT NULL REFERENCES projects,
    id integer NOT NULL,
    name text NOT NULL,
    folded_name text COLLATE "C" NOT NULL,
    since bigint NOT NULL,
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, folded_name)
);

-- A test is one variant of a case, either by hand or imported.
CREATE TABLE tests (
    project_id integer NOT NULL,
    id integer NOT NULL,
    case_id integer NOT NULL,
    variant text NOT NULL,
    by_hand boolean NOT NULL,
    since bigint NOT NULL,
    PRIMARY KEY (project_id, id)
);

-- From `since` on, the results of `test_id` count as those of `into_id`.
CREATE TABLE merges (
    project_id integer NOT NULL REFERENCES projects,
    test_id integer NOT NULL,
    into_id integer NOT NULL,
    since bigint NOT NULL,
    PRIMARY KEY (project_id, test_id)
);

CREATE TABLE runs (
    project_id integer NOT NULL,
    id integer NOT NULL,
    build_id integer,
    environment_id integer,
    branch text,
    plan_id integer,
    -- The name by which uploads join this run.
    upload_name text,
    closed boolean NOT NULL DEFAULT false,
    -- Derived from its uploads, for lists.
    passed integer NOT NULL DEFAULT 0,
    failed integer NOT NULL DEFAULT 0,
    blocked integer NOT NULL DEFAULT 0,
    skipped integer NOT NULL DEFAULT 0,
    suite_errors integer NOT NULL DEFAULT 0,
    PRIMARY KEY (project_id, id),
    FOREIGN KEY (project_id, id) REFERENCES items,
    FOREIGN KEY (project_id, build_id) REFERENCES builds,
    FOREIGN KEY (project_id, environment_id) REFERENCES environments
);
CREATE INDEX ON runs (project_id, build_id, upload_name);

-- Results that were recorded together: an upload, or one result by hand.
CREATE TABLE batches (
    project_id integer NOT NULL,
    id integer NOT NULL,
    change bigint NOT NULL,
    run_id integer NOT NULL,
    job text NOT NULL,
    attempt integer NOT NULL,
    by_hand boolean NOT NULL,
    executed_at timestamptz NOT NULL,
    -- Each result is of its case's revision as of this change.
    revisions_as_of bigint NOT NULL,
    -- The place of its build, or of its run if that names no build.
    place_time timestamptz NOT NULL,
    place_batch integer NOT NULL,
    size integer NOT NULL,
    -- Of all its results that have one.
    duration_ms bigint NOT NULL,
    withdrawn_since bigint,
    PRIMARY KEY (project_id, id),
    FOREIGN KEY (project_id, run_id) REFERENCES runs
);
CREATE INDEX ON batches (project_id, run_id, by_hand, id);
CREATE INDEX ON batches (project_id, change);
CREATE INDEX ON batches (project_id, place_batch);
CREATE INDEX ON batches (project_id, withdrawn_since) WHERE withdrawn_since IS NOT NULL;
CREATE INDEX ON batches (project_id, job, executed_at) WHERE NOT by_hand;
CREATE INDEX ON batches (project_id, executed_at) WHERE by_hand AND duration_ms > 0;

CREATE TABLE uploads (
    project_id integer NOT NULL,
    batch_id integer NOT NULL,
    -- A hash of build, branch and environment: the uploads among which a repeat is looked for.
    series bytea NOT NULL,
    -- A hash of the bytes and the parameters.
    fingerprint bytea NOT NULL,
    format text NOT NULL,
    filename text,
    -- The report's own time, as it was written there.
    reported_at text,
    warnings text[] NOT NULL,
    job_url text,
    -- What tells this execution of its job from others, where the CI system counts no attempts.
    execution text,
    PRIMARY KEY (project_id, batch_id),
    FOREIGN KEY (project_id, batch_id) REFERENCES batches
);
CREATE INDEX ON uploads (project_id, series, batch_id);

-- The results of one batch for the tests numbered `range` * 256 and up, sorted by test.
-- A result is a slot, counted from 1, in these parallel arrays.
CREATE TABLE blocks (
    project_id integer NOT NULL,
    batch_id integer NOT NULL,
    range integer NOT NULL,
    executed_at timestamptz NOT NULL,
    tests smallint[] NOT NULL,
    outcomes bytea NOT NULL,
    -- Milliseconds, or -1 if unknown.
    durations integer[] NOT NULL,
    -- The number of the result's entry in `details`, or -1 if it has none.
    details integer[] NOT NULL,
    PRIMARY KEY (project_id, batch_id, range)
) WITH (toast_tuple_target = 8160);
CREATE INDEX ON blocks (project_id, range, executed_at, batch_id);

-- Messages, output and comments: zstd-compressed lines of JSON, the first being entry `first`.
CREATE TABLE details (
    project_id integer NOT NULL,
    batch_id integer NOT NULL,
    first integer NOT NULL,
    entries bytea NOT NULL,
    PRIMARY KEY (project_id, batch_id, first)
);
ALTER TABLE details ALTER entries SET STORAGE EXTERNAL;

CREATE TABLE suite_errors (
    project_id integer NOT NULL,
    batch_id integer NOT NULL,
    number integer NOT NULL,
    suite text NOT NULL,
    message text NOT NULL,
    trace text NOT NULL,
    PRIMARY KEY (project_id, batch_id, number),
    FOREIGN KEY (project_id, batch_id) REFERENCES batches
);

CREATE TABLE withdrawals (
    project_id integer NOT NULL,
    batch_id integer NOT NULL,
    range integer NOT NULL,
    slot integer NOT NULL,
    since bigint NOT NULL,
    PRIMARY KEY (project_id, batch_id, range, slot),
    FOREIGN KEY (project_id, batch_id) REFERENCES batches
);

-- A lane holds the batches that every scope without a build takes or leaves together.
CREATE TABLE lanes (
    project_id integer NOT NULL REFERENCES projects,
    id integer NOT NULL,
    -- '' for no branch, 0 for no environment, 0 for no plan, and -1 for all named plans together.
    branch text NOT NULL,
    environment_id integer NOT NULL,
    plan_id integer NOT NULL,
    by_hand boolean NOT NULL,
    -- The cost of reading its newest snapshot, and of reading the batches since.
    snapshot_weight bigint NOT NULL DEFAULT 0,
    tail_weight bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, branch, environment_id, plan_id, by_hand)
);

CREATE TABLE lane_batches (
    project_id integer NOT NULL,
    lane_id integer NOT NULL,
    change bigint NOT NULL,
    batch_id integer NOT NULL,
    PRIMARY KEY (project_id, lane_id, change, batch_id)
);
CREATE INDEX ON lane_batches (project_id, batch_id);

-- Derived: the results of a lane that could still decide a verdict just after `change`.
CREATE TABLE snapshots (
    project_id integer NOT NULL,
    lane_id integer NOT NULL,
    change bigint NOT NULL,
    results bytea NOT NULL,
    -- Whether results from before it have since been taken back or restored. It still serves views of the past.
    overturned boolean NOT NULL DEFAULT false,
    PRIMARY KEY (project_id, lane_id, change)
);
ALTER TABLE snapshots ALTER results SET STORAGE EXTERNAL;

CREATE TABLE waivers (
    project_id integer NOT NULL,
    id integer NOT NULL,
    case_id integer NOT NULL,
    -- NULL for every environment, and 0 for results that name none.
    environment_id integer,
    variant text,
    reason text NOT NULL,
    last_day date,
    until_next_result boolean NOT NULL,
    since bigint NOT NULL,
    until bigint,
    PRIMARY KEY (project_id, id),
    FOREIGN KEY (project_id, case_id) REFERENCES items
);
