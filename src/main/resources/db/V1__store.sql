-- One schema serves both engines. Each fills in the few column types that they spell differently.
-- Times are microseconds since 1970 on the store's clock.

-- The last number handed out as a fence, claim id, turn or replica id.
CREATE TABLE gate (
    last_number BIGINT NOT NULL
);
INSERT INTO gate VALUES (0);

-- The running processes. A process that was taken for dead joins again under a new id.
CREATE TABLE replicas (
    id         ${id} PRIMARY KEY,
    expires_at BIGINT  NOT NULL,
    leaving    BOOLEAN NOT NULL
);

${clock_function}
