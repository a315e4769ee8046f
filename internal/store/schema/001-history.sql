-- Times are microseconds since 1970. AUTOINCREMENT keeps an id from ever being reused.

-- Sessions that have not been seen to end, and where to clean up after one that died.
CREATE TABLE sessions (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    gated       INTEGER NOT NULL,
    runtime     TEXT NOT NULL,
    pid         INTEGER NOT NULL,
    start       INTEGER NOT NULL,
    agent_pid   INTEGER NOT NULL DEFAULT 0,
    agent_start INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Requests that wait. A row moves to decisions when it is settled.
CREATE TABLE requests (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    tool    TEXT NOT NULL,
    summary TEXT NOT NULL,
    risk    TEXT NOT NULL,
    call    TEXT NOT NULL
) STRICT;

CREATE TABLE decisions (
    id       INTEGER PRIMARY KEY,
    time     INTEGER NOT NULL,
    session  TEXT NOT NULL,
    request  INTEGER,
    tool     TEXT NOT NULL,
    summary  TEXT NOT NULL,
    risk     TEXT NOT NULL,
    call     TEXT NOT NULL, -- JSON: agent, project, cwd, reasons, input
    decision TEXT NOT NULL,
    decider  TEXT NOT NULL,
    message  TEXT NOT NULL
) STRICT;

CREATE INDEX decisions_by_time ON decisions (time);
CREATE INDEX decisions_by_session ON decisions (session, time);
-- Partial, so that recording a green call touches none.
CREATE INDEX decisions_by_risk ON decisions (risk, time) WHERE risk <> 'green';
CREATE INDEX decisions_by_session_risk ON decisions (session, risk, time) WHERE risk <> 'green';
CREATE INDEX decisions_denied ON decisions (time) WHERE decision = 'deny';
CREATE UNIQUE INDEX decisions_by_request ON decisions (request) WHERE request IS NOT NULL;

CREATE TABLE grants (
    name    TEXT NOT NULL,
    scope   TEXT NOT NULL,
    owner   TEXT NOT NULL, -- the session's id, the project's key, or '' for the user
    created INTEGER NOT NULL,
    PRIMARY KEY (scope, owner, name)
) STRICT, WITHOUT ROWID;
