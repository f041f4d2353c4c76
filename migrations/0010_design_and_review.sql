-- Cases that come from a design's model, reviews, and a team's view of its own maturity.

CREATE TABLE generated_cases (
    project_id integer NOT NULL,
    design_id integer NOT NULL,
    -- A hash of what makes it the same case after the model has changed.
    identity bytea NOT NULL,
    case_id integer NOT NULL,
    -- What the model last gave each field. Where the case differs, a person has edited it.
    base json NOT NULL,
    -- What the model said at the last generating. It differs from `base` in a conflict.
    latest json NOT NULL,
    -- Whether it was archived or released because the model no longer had it.
    retired boolean NOT NULL,
    PRIMARY KEY (project_id, design_id, case_id),
    FOREIGN KEY (project_id, design_id) REFERENCES items
);

-- All that has happened in a walkthrough or an inspection. Its state is what these add up to.
CREATE TABLE inspection_events (
    project_id integer NOT NULL,
    item_id integer NOT NULL,
    change bigint NOT NULL,
    user_id integer NOT NULL REFERENCES users,
    event json NOT NULL,
    PRIMARY KEY (project_id, item_id, change),
    FOREIGN KEY (project_id, item_id) REFERENCES items
);

-- A project's own, and its versions of the starting ones. One with no questions is taken away.
CREATE TABLE checklists (
    project_id integer NOT NULL REFERENCES projects,
    folded_name text COLLATE "C" NOT NULL,
    name text NOT NULL,
    questions text[] NOT NULL,
    since bigint NOT NULL,
    PRIMARY KEY (project_id, folded_name, since)
);

CREATE TABLE assessments (
    project_id integer NOT NULL REFERENCES projects,
    since bigint NOT NULL,
    assessment json NOT NULL,
    PRIMARY KEY (project_id, since)
);
