-- A person's last yes and last no to each work tree's .tyba/config.toml.
CREATE TABLE consents (
    project TEXT NOT NULL, -- the project's key
    root    TEXT NOT NULL,
    hash    TEXT NOT NULL,
    text    TEXT NOT NULL, -- to show what has changed since
    given   INTEGER NOT NULL,
    time    INTEGER NOT NULL,
    PRIMARY KEY (project, root, given)
) STRICT;

-- Names and globs of variables that a person has let agents have. Values are never stored.
CREATE TABLE variables (
    project TEXT NOT NULL, -- '' for every project
    pattern TEXT NOT NULL,
    PRIMARY KEY (project, pattern)
) STRICT, WITHOUT ROWID;

-- What a person has been shown once, and need not be shown again.
CREATE TABLE shown (
    topic TEXT NOT NULL,
    owner TEXT NOT NULL,
    item  TEXT NOT NULL,
    PRIMARY KEY (topic, owner, item)
) STRICT, WITHOUT ROWID;

-- Agent binaries that have been through the proof. One that failed it has no row.
CREATE TABLE proofs (
    binary TEXT PRIMARY KEY,
    doubt  TEXT NOT NULL, -- why the proof could not tell, or '' if the gate held
    time   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
