-- How a team arranges its items, and shares out its testing by hand.

CREATE TABLE custom_fields (
    project_id integer NOT NULL REFERENCES projects,
    kind text COLLATE "C" NOT NULL,
    folded_name text COLLATE "C" NOT NULL,
    name text NOT NULL,
    type text NOT NULL,
    choices text[] NOT NULL,
    archived boolean NOT NULL,
    since bigint NOT NULL,
    PRIMARY KEY (project_id, kind, folded_name)
);

-- The folders that people made. Any that a case names exists too.
CREATE TABLE folders (
    project_id integer NOT NULL REFERENCES projects,
    path text NOT NULL,
    PRIMARY KEY (project_id, path)
);

CREATE TABLE views (
    project_id integer NOT NULL REFERENCES projects,
    kind text COLLATE "C" NOT NULL,
    folded_name text COLLATE "C" NOT NULL,
    name text NOT NULL,
    query text NOT NULL,
    user_id integer NOT NULL REFERENCES users,
    PRIMARY KEY (project_id, kind, folded_name)
);

CREATE TABLE watchers (
    project_id integer NOT NULL REFERENCES projects,
    item_id integer NOT NULL,
    user_id integer NOT NULL REFERENCES users,
    watching boolean NOT NULL,
    PRIMARY KEY (project_id, item_id, user_id)
);

-- A person is told of a change once, however many items it touches.
CREATE TABLE notifications (
    project_id integer NOT NULL REFERENCES projects,
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    change bigint NOT NULL,
    user_id integer NOT NULL REFERENCES users,
    item_id integer NOT NULL,
    other_items integer NOT NULL,
    text text NOT NULL,
    read boolean NOT NULL DEFAULT false,
    UNIQUE (project_id, change, user_id)
);
CREATE INDEX ON notifications (user_id, id);
CREATE INDEX ON notifications (user_id) WHERE NOT read;

-- A line of a run: a case, or one variant of it. All but `assignee` and `duration_ms` follows from links and results.
CREATE TABLE run_lines (
    project_id integer NOT NULL,
    run_id integer NOT NULL,
    case_id integer NOT NULL,
    variant text NOT NULL,
    place integer NOT NULL,
    -- The case is run at its revision as of this change.
    joined bigint NOT NULL,
    estimate_s integer NOT NULL,
    assignee integer,
    -- Of its highest attempt that stands, or NULL and 0 if it has none.
    outcome smallint,
    attempt integer NOT NULL DEFAULT 0,
    duration_ms integer,
    PRIMARY KEY (project_id, run_id, case_id, variant)
);
CREATE INDEX ON run_lines (project_id, assignee) WHERE outcome IS NULL;
CREATE INDEX ON run_lines (project_id, case_id, run_id) WHERE duration_ms IS NOT NULL;

-- The ids that senders gave their results, so that one which is sent again is not stored again.
CREATE TABLE receipts (
    project_id integer NOT NULL,
    run_id integer NOT NULL,
    token text COLLATE "C" NOT NULL,
    batch_id integer NOT NULL,
    range integer NOT NULL,
    PRIMARY KEY (project_id, run_id, token)
);

-- Derived from the details of results by hand, for charts.
CREATE TABLE measurements (
    project_id integer NOT NULL,
    case_id integer NOT NULL,
    batch_id integer NOT NULL,
    step integer NOT NULL,
    range integer NOT NULL,
    variant text NOT NULL,
    name text NOT NULL,
    unit text NOT NULL,
    value double precision NOT NULL,
    min double precision,
    max double precision,
    PRIMARY KEY (project_id, case_id, batch_id, step)
);

-- Derived from incidents: the fixes that wait for their retest, and those that a batch has verified.
CREATE TABLE fixes (
    project_id integer NOT NULL,
    incident_id integer NOT NULL,
    case_id integer NOT NULL,
    build_id integer NOT NULL,
    environment_id integer,
    variant text,
    -- The batches with its retests, once it is verified.
    verified_by integer[],
    -- Whether results have come or gone since it was last judged.
    due boolean NOT NULL DEFAULT false,
    PRIMARY KEY (project_id, incident_id)
);

