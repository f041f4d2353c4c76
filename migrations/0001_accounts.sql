-- People, their secrets and their projects. Secrets are stored only as hashes.

CREATE TABLE instance (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- Where the server was last reachable, so that commands can print whole links.
    url text NOT NULL
);

CREATE TABLE users (
    -- Random, because hashes name people by it: a project takes its people's ids along to another instance.
    id integer PRIMARY KEY DEFAULT 1 + floor(random() * 2147483646),
    email text NOT NULL UNIQUE,
    name text NOT NULL,
    password_hash text,
    admin boolean NOT NULL,
    erased boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE sessions (
    hash bytea PRIMARY KEY,
    user_id integer NOT NULL REFERENCES users,
    expires_at timestamptz NOT NULL
);

-- An invitation without a user is the set-up link, which makes the first administrator.
CREATE TABLE invitations (
    hash bytea PRIMARY KEY,
    user_id integer REFERENCES users,
    expires_at timestamptz NOT NULL
);

CREATE TABLE sign_in_attempts (
    email_hash bytea PRIMARY KEY,
    attempts integer NOT NULL,
    resets_at timestamptz NOT NULL
);

CREATE TABLE projects (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key text NOT NULL UNIQUE,
    name text NOT NULL
);

CREATE TABLE tokens (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    hash bytea NOT NULL UNIQUE,
    user_id integer NOT NULL REFERENCES users,
    name text NOT NULL,
    only_project integer REFERENCES projects ON DELETE CASCADE,
    only_import boolean NOT NULL,
    -- In UTC.
    last_day date,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE members (
    project_id integer NOT NULL REFERENCES projects,
    user_id integer NOT NULL REFERENCES users,
    role text NOT NULL CHECK (role IN ('viewer', 'tester', 'manager')),
    PRIMARY KEY (project_id, user_id)
);

-- What administrators removed for good, which no project's own trail can hold.
CREATE TABLE purges (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    time timestamptz NOT NULL DEFAULT now(),
    user_id integer NOT NULL REFERENCES users,
    summary text NOT NULL
);
