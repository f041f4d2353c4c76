-- A project's records. Ids count from 1 within a project, and are given out under its write lock.
-- `change`, `since` and `until` are numbers in `changes`, which says who and when. A row with
-- `since` and `until` holds from the first up to, but not including, the second.
-- Tables that imports fill in bulk have no foreign keys: checking them would double an import's time.

CREATE TABLE changes (
    project_id integer NOT NULL REFERENCES projects,
    number bigint NOT NULL,
    time timestamptz NOT NULL,
    user_id integer NOT NULL REFERENCES users,
    action text NOT NULL,
    item_id integer,
    person_id integer REFERENCES users,
    summary text NOT NULL,
    -- SHA-256 of the content that the change stored: revisions, results, comments, files.
    content_hash bytea NOT NULL,
    hash bytea NOT NULL,
    alters_graph boolean NOT NULL,
    -- Why, in its author's words, or ''.
    reason text NOT NULL,
    PRIMARY KEY (project_id, number)
);
CREATE INDEX ON changes (project_id, time);
CREATE INDEX ON changes (project_id, number) WHERE alters_graph;
CREATE INDEX ON changes (project_id, item_id, number);
CREATE INDEX ON changes (project_id, person_id) WHERE person_id IS NOT NULL;

CREATE TABLE settings (
    project_id integer NOT NULL REFERENCES projects,
    change bigint NOT NULL,
    main_branches text[] NOT NULL,
    silent_days_imported integer NOT NULL,
    silent_days_by_hand integer NOT NULL,
    authors_cannot_approve boolean NOT NULL,
    PRIMARY KEY (project_id, change)
);

CREATE TABLE key_counters (
    project_id integer NOT NULL REFERENCES projects,
    prefix text NOT NULL,
    last bigint NOT NULL,
    PRIMARY KEY (project_id, prefix)
);

CREATE TABLE items (
    project_id integer NOT NULL,
    id integer NOT NULL,
    kind text COLLATE "C" NOT NULL,
    key text NOT NULL,
    folded_key text COLLATE "C" NOT NULL,
    sort_key text COLLATE "C" NOT NULL,
    -- Of the newest revision.
    revision integer NOT NULL,
    title text NOT NULL,
    -- The last change to this row.
    changed bigint NOT NULL,
    archived boolean NOT NULL DEFAULT false,
    -- A case that a side branch created is unlisted until the change in `listed_since`.
    unlisted boolean NOT NULL,
    listed_since bigint,
    -- For a case that an import created: a hash of the test's class and name.
    automation bytea,
    PRIMARY KEY (project_id, id)
);
CREATE UNIQUE INDEX ON items (project_id, folded_key);
CREATE INDEX ON items (project_id, kind, changed);
CREATE INDEX ON items (project_id, listed_since) WHERE listed_since IS NOT NULL;

CREATE TABLE aliases (
    project_id integer NOT NULL,
    folded_key text COLLATE "C" NOT NULL,
    item_id integer NOT NULL,
    PRIMARY KEY (project_id, folded_key),
    FOREIGN KEY (project_id, item_id) REFERENCES items
);
CREATE INDEX ON aliases (project_id, item_id);

CREATE TABLE revisions (
    project_id integer NOT NULL,
    item_id integer NOT NULL,
    number integer NOT NULL,
    change bigint NOT NULL,
    substantive boolean NOT NULL,
    editorial boolean NOT NULL,
    -- `json` keeps the very bytes that `hash` covers; `jsonb` would not.
    content json NOT NULL,
    hash bytea NOT NULL,
    PRIMARY KEY (project_id, item_id, number)
);
CREATE INDEX ON revisions (project_id, change);
CREATE INDEX ON revisions (project_id, change) WHERE number > 1;

CREATE TABLE archivals (
    project_id integer NOT NULL REFERENCES projects,
    subject text NOT NULL CHECK (subject IN ('item', 'environment')),
    id integer NOT NULL,
    since bigint NOT NULL,
    until bigint,
    PRIMARY KEY (project_id, subject, id, since)
);
CREATE INDEX ON archivals (project_id, since);

-- Confirming a link ends its row and starts another, so `since` is when it was last vouched for.
CREATE TABLE links (
    project_id integer NOT NULL,
    source integer NOT NULL,
    relation text COLLATE "C" NOT NULL,
    target integer NOT NULL,
    since bigint NOT NULL,
    until bigint
);
CREATE UNIQUE INDEX ON links (project_id, source, relation, target, coalesce(until, 0));
CREATE INDEX ON links (project_id, target, relation);
CREATE INDEX ON links (project_id, since) WHERE relation = 'verifies';
CREATE INDEX ON links (project_id, until) WHERE relation = 'verifies' AND until IS NOT NULL;

CREATE TABLE comments (
    project_id integer NOT NULL,
    item_id integer NOT NULL,
    change bigint NOT NULL,
    text text NOT NULL,
    -- In a run: whether it tells of something unexpected.
    anomaly boolean NOT NULL,
    PRIMARY KEY (project_id, item_id, change),
    FOREIGN KEY (project_id, item_id) REFERENCES items
);

CREATE TABLE attachments (
    project_id integer NOT NULL,
    id integer NOT NULL,
    -- NULL for a result's, and for a picture that was pasted into a form, until that is saved.
    item_id integer,
    name text NOT NULL,
    size bigint NOT NULL,
    hash bytea NOT NULL,
    since bigint NOT NULL,
    until bigint,
    purged boolean NOT NULL DEFAULT false,
    -- The id of the result that it came with.
    result text COLLATE "C",
    PRIMARY KEY (project_id, id),
    FOREIGN KEY (project_id, item_id) REFERENCES items
);
CREATE INDEX ON attachments (project_id, item_id);
CREATE INDEX ON attachments (project_id, result) WHERE result IS NOT NULL;
