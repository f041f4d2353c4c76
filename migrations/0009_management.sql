-- What a manager records beside the tests. A row holds from the change `since` up to `until`.

CREATE TABLE efforts (
    project_id integer NOT NULL REFERENCES projects,
    id integer NOT NULL,
    plan_id integer,
    -- For the time of an exploration, which is noted when its run is closed.
    run_id integer,
    day date NOT NULL,
    activity text NOT NULL,
    hours double precision NOT NULL,
    -- One of the plan's tasks or '', and how far that has got, in percent.
    task text NOT NULL,
    done double precision,
    note text NOT NULL,
    since bigint NOT NULL,
    until bigint,
    PRIMARY KEY (project_id, id)
);

CREATE TABLE planted_faults (
    project_id integer NOT NULL REFERENCES projects,
    id integer NOT NULL,
    plan_id integer,
    description text NOT NULL,
    -- The incident that found it.
    incident_id integer,
    removed boolean NOT NULL,
    since bigint NOT NULL,
    until bigint,
    PRIMARY KEY (project_id, id, since)
);

CREATE TABLE preventions (
    project_id integer NOT NULL REFERENCES projects,
    defect_class text NOT NULL,
    cause text NOT NULL,
    action text NOT NULL,
    owner_id integer REFERENCES users,
    done boolean NOT NULL,
    since bigint NOT NULL,
    PRIMARY KEY (project_id, defect_class, since)
);

-- Links to an approved summary, for people with no account.
CREATE TABLE shares (
    project_id integer NOT NULL REFERENCES projects,
    id integer NOT NULL,
    review_id integer NOT NULL,
    hash bytea NOT NULL UNIQUE,
    reader text NOT NULL,
    expires_at timestamptz NOT NULL,
    since bigint NOT NULL,
    until bigint,
    PRIMARY KEY (project_id, id)
);

-- When a person last saw the overview, and when their visit before that one ended.
CREATE TABLE visits (
    project_id integer NOT NULL REFERENCES projects,
    user_id integer NOT NULL REFERENCES users,
    seen_at timestamptz NOT NULL,
    last_visit timestamptz,
    PRIMARY KEY (project_id, user_id)
);
