CREATE TABLE baselines (
    project_id integer NOT NULL REFERENCES projects,
    folded_name text COLLATE "C" NOT NULL,
    name text NOT NULL,
    at timestamptz NOT NULL,
    change bigint NOT NULL,
    PRIMARY KEY (project_id, folded_name)
);
