-- What pipelines send besides results, and what is learned from their failures.

CREATE TABLE import_settings (
    project_id integer PRIMARY KEY REFERENCES projects,
    ids_in_names boolean NOT NULL,
    bare_ids boolean NOT NULL,
    run_name_pattern text NOT NULL
);

-- The newest uploads that were refused. They are no part of the audit trail.
CREATE TABLE refusals (
    project_id integer NOT NULL REFERENCES projects,
    id bigint GENERATED ALWAYS AS IDENTITY,
    time timestamptz NOT NULL DEFAULT now(),
    user_id integer NOT NULL REFERENCES users,
    -- Its files, build, branch and job, as far as they are known.
    subject text NOT NULL,
    reason text NOT NULL,
    PRIMARY KEY (project_id, id)
);

-- Derived from an upload's details: the cause of each test that failed, and the tests that passed on a retry.
CREATE TABLE failures (
    project_id integer NOT NULL,
    batch_id integer NOT NULL,
    tests integer[] NOT NULL,
    causes bigint[] NOT NULL,
    retried integer[] NOT NULL,
    PRIMARY KEY (project_id, batch_id)
);

CREATE TABLE known_causes (
    project_id integer NOT NULL,
    cause bigint NOT NULL,
    incident_id integer NOT NULL,
    -- The last change that linked the incident to a run in which the cause had returned, or 0.
    noted bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (project_id, cause),
    FOREIGN KEY (project_id, incident_id) REFERENCES items
);

-- Reports of code coverage and of mutation testing.
CREATE TABLE code_reports (
    project_id integer NOT NULL,
    id integer NOT NULL,
    build_id integer NOT NULL,
    sort text NOT NULL CHECK (sort IN ('coverage', 'mutation')),
    format text NOT NULL,
    filename text,
    fingerprint bytea NOT NULL,
    -- Its lines or mutants: postcard, compressed by zstd.
    content bytea NOT NULL,
    since bigint NOT NULL,
    until bigint,
    PRIMARY KEY (project_id, id),
    FOREIGN KEY (project_id, build_id) REFERENCES builds
);
CREATE INDEX ON code_reports (project_id, build_id);
ALTER TABLE code_reports ALTER content SET STORAGE EXTERNAL;

-- Derived: what a build's reports of one sort came to together just after a change, or NULL with none left.
CREATE TABLE code_figures (
    project_id integer NOT NULL,
    build_id integer NOT NULL,
    sort text NOT NULL,
    change bigint NOT NULL,
    totals jsonb,
    gaps jsonb,
    -- The merged lines or mutants, in the newest row alone.
    content bytea,
    PRIMARY KEY (project_id, build_id, sort, change)
);

-- What TestRail's clients know by a number. Those lie above any that a TestRail installation has given out.
CREATE TABLE testrail_ids (
    project_id integer NOT NULL REFERENCES projects,
    id bigint GENERATED ALWAYS AS IDENTITY (START 1000000000) PRIMARY KEY,
    kind text COLLATE "C" NOT NULL,
    content jsonb NOT NULL
);
CREATE INDEX ON testrail_ids (project_id, kind, id);
