-- Imports of cases and requirements from files.

CREATE TABLE transfers (
    project_id integer NOT NULL REFERENCES projects,
    change bigint NOT NULL,
    kind text COLLATE "C" NOT NULL,
    -- The first import of the file of which this is a version.
    source bigint NOT NULL,
    filename text NOT NULL,
    format text NOT NULL,
    undone_by bigint,
    PRIMARY KEY (project_id, change)
);

-- What a file said of an item. A row is added only where that differs from what its source said before.
CREATE TABLE origins (
    project_id integer NOT NULL,
    change bigint NOT NULL,
    -- Hashes: of what tells the item from the others in its file, of its title there, and of its text and steps.
    identity bigint NOT NULL,
    title bigint NOT NULL,
    body bigint NOT NULL,
    -- Whether it has an id that is more than a row's number.
    named boolean NOT NULL,
    item_id integer NOT NULL,
    -- A hash of the name of each field that had a value, and one of that value, in turn.
    said bigint[] NOT NULL,
    PRIMARY KEY (project_id, change, identity)
);

CREATE TABLE column_roles (
    project_id integer NOT NULL REFERENCES projects,
    kind text COLLATE "C" NOT NULL,
    folded_name text COLLATE "C" NOT NULL,
    role text NOT NULL,
    PRIMARY KEY (project_id, kind, folded_name)
);

-- A file waits here for a day, between its preview and its import.
CREATE TABLE waiting_files (
    project_id integer NOT NULL REFERENCES projects,
    hash text COLLATE "C" NOT NULL,
    name text NOT NULL,
    content bytea NOT NULL,
    time timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, hash)
);
