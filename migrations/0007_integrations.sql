-- Work in the background, webhooks and issue trackers. Ids here count across projects, and are never reused.

CREATE TABLE jobs (
    project_id integer NOT NULL REFERENCES projects,
    kind text NOT NULL,
    -- The id of what it works on.
    subject bigint NOT NULL,
    -- A server runs one job of a queue at a time.
    queue text NOT NULL,
    run_at timestamptz NOT NULL,
    attempts integer NOT NULL DEFAULT 0,
    -- The server that is running it, and when another may take it over.
    holder bigint,
    leased_until timestamptz,
    PRIMARY KEY (kind, subject)
);
CREATE INDEX ON jobs (run_at, subject);
CREATE INDEX ON jobs (holder) WHERE holder IS NOT NULL;

CREATE TABLE webhooks (
    project_id integer NOT NULL REFERENCES projects,
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    url text NOT NULL,
    events text[] NOT NULL,
    paused boolean NOT NULL,
    secret bytea NOT NULL,
    -- The last change that has been considered for it.
    followed_to bigint NOT NULL
);

CREATE TABLE deliveries (
    project_id integer NOT NULL REFERENCES projects,
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    webhook_id bigint NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    -- NULL for a test.
    change bigint,
    message_id text NOT NULL DEFAULT 'msg_' || replace(gen_random_uuid()::text, '-', ''),
    created_at timestamptz NOT NULL DEFAULT now(),
    state text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'delivered', 'failed')),
    attempts integer NOT NULL DEFAULT 0,
    -- Of the last attempt.
    tried_at timestamptz,
    status integer,
    cause text
);
CREATE INDEX ON deliveries (webhook_id, id);
CREATE INDEX ON deliveries (project_id, id);
CREATE INDEX ON deliveries (created_at) WHERE state = 'pending';

-- The items that a change is about, or that it saved or archived.
CREATE FUNCTION items_of(change changes) RETURNS SETOF integer LANGUAGE sql STABLE AS $$
    SELECT $1.item_id
    UNION ALL SELECT item_id FROM revisions WHERE project_id = $1.project_id AND revisions.change = $1.number
    UNION ALL SELECT id FROM archivals WHERE project_id = $1.project_id AND subject = 'item' AND since = $1.number
$$;

CREATE TABLE trackers (
    project_id integer NOT NULL REFERENCES projects,
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    service text NOT NULL,
    url text NOT NULL,
    -- The repository's path, or Jira's project key.
    project text NOT NULL,
    email text,
    token text NOT NULL,
    issue_type text,
    closes_incidents boolean NOT NULL,
    -- Its rate limit forbids requests until then.
    resume_at timestamptz,
    -- Why its linked issues could not be read the last time.
    failure text,
    UNIQUE (project_id, url, project)
);

-- An item's issue, as it was last read.
CREATE TABLE issues (
    project_id integer NOT NULL,
    item_id integer NOT NULL,
    -- NULL once its tracker has been removed. The link then lies unseen until one is added at `former_home`.
    tracker_id bigint REFERENCES trackers ON DELETE CASCADE,
    -- The tracker's own id, which outlives a change of key.
    remote_id text NOT NULL,
    key text NOT NULL,
    title text NOT NULL,
    state text NOT NULL CHECK (state IN ('open', 'closed', 'declined')),
    updated_at timestamptz NOT NULL,
    -- Whether the item was made from the issue, and so takes its words from it.
    mirrored boolean NOT NULL,
    missing boolean NOT NULL DEFAULT false,
    checked_at timestamptz NOT NULL DEFAULT now(),
    former_home text CHECK ((former_home IS NULL) <> (tracker_id IS NULL)),
    PRIMARY KEY (project_id, item_id),
    FOREIGN KEY (project_id, item_id) REFERENCES items
);
CREATE INDEX ON issues (tracker_id);

-- Incidents for which an issue is being created, or may have been.
CREATE TABLE filings (
    project_id integer NOT NULL REFERENCES projects,
    item_id integer NOT NULL,
    began_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, item_id)
);

CREATE TABLE mirrors (
    project_id integer NOT NULL REFERENCES projects,
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tracker_id bigint NOT NULL REFERENCES trackers,
    name text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('incident', 'requirement')),
    query text NOT NULL,
    critical_labels text[] NOT NULL,
    default_severity text,
    -- When it was saved, or its newest finished sync began. A sync that began earlier is out of date.
    current_from timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- The items whose issues a mirror's query found in its last sync.
CREATE TABLE matches (
    project_id integer NOT NULL,
    mirror_id bigint NOT NULL REFERENCES mirrors ON DELETE CASCADE,
    item_id integer NOT NULL,
    -- The fields that the issue then gave. Only those that differ from these are written again.
    fields jsonb NOT NULL,
    PRIMARY KEY (mirror_id, item_id),
    FOREIGN KEY (project_id, item_id) REFERENCES issues ON DELETE CASCADE
);
CREATE INDEX ON matches (project_id, item_id);

-- How each mirror has stood, for the gate as of any change. It outlives the mirror.
CREATE TABLE mirror_states (
    project_id integer NOT NULL REFERENCES projects,
    mirror_id bigint NOT NULL,
    since bigint NOT NULL,
    until bigint,
    name text NOT NULL,
    kind text NOT NULL,
    failure text,
    -- The last good sync. Later ones move it only while it is not overdue, so the past stays as it was.
    synced_at timestamptz,
    PRIMARY KEY (project_id, mirror_id, since)
);
