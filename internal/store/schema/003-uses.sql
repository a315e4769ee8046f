-- How often each grant has let a call pass. The grants that the user's settings list are here too, as the user's.
CREATE TABLE uses (
    name  TEXT NOT NULL,
    scope TEXT NOT NULL,
    owner TEXT NOT NULL,
    count INTEGER NOT NULL,
    last  INTEGER NOT NULL,
    PRIMARY KEY (scope, owner, name)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER forget_uses AFTER DELETE ON grants BEGIN
    DELETE FROM uses WHERE scope = old.scope AND owner = old.owner AND name = old.name;
END;
