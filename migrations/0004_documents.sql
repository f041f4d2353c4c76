-- What documents start from, the instants at which they are read, and their approvals.

CREATE TABLE starting_texts (
    project_id integer NOT NULL REFERENCES projects,
    kind text COLLATE "C" NOT NULL,
    change bigint NOT NULL,
    content json NOT NULL,
    PRIMARY KEY (project_id, kind, change)
);

CREATE TABLE baselines (
    project_id integer NOT NULL REFERENCES projects,
    folded_name text COLLATE "C" NOT NULL,
    name text NOT NULL,
    at timestamptz NOT NULL,
    change bigint NOT NULL,
    PRIMARY KEY (project_id, folded_name)
);

-- One revision of an item, put up for approval.
CREATE TABLE reviews (
    project_id integer NOT NULL,
    id integer NOT NULL,
    item_id integer NOT NULL,
    revision integer NOT NULL,
    change bigint NOT NULL,
    -- The document with its derived figures as they stood just before `change`: the bytes that `hash` covers.
    document json NOT NULL,
    hash bytea NOT NULL,
    -- The change that brought the last signature, or a rejection.
    approved_since bigint,
    rejected_since bigint,
    PRIMARY KEY (project_id, id),
    FOREIGN KEY (project_id, item_id) REFERENCES items
);
CREATE INDEX ON reviews (project_id, item_id, id);

-- A named approver, and from `change` on, their answer.
CREATE TABLE signatures (
    project_id integer NOT NULL,
    review_id integer NOT NULL,
    user_id integer NOT NULL REFERENCES users,
    change bigint,
    approves boolean,
    -- As they were at the time of signing.
    name text,
    role text,
    -- What the signature means, or the reason for a rejection.
    meaning text,
    PRIMARY KEY (project_id, review_id, user_id),
    FOREIGN KEY (project_id, review_id) REFERENCES reviews
);
CREATE INDEX ON signatures (project_id, user_id) WHERE change IS NULL;

-- The hash of each distinct evidence bundle that was handed out.
CREATE TABLE bundles (
    project_id integer NOT NULL,
    review_id integer NOT NULL,
    hash text NOT NULL,
    change bigint NOT NULL,
    PRIMARY KEY (project_id, review_id, hash),
    FOREIGN KEY (project_id, review_id) REFERENCES reviews
);
