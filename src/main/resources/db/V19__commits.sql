-- On PostgreSQL, the last few hundred commits. They tell a replica which of the rows that it keeps in memory are out of
-- date. This replaces gate.last_number there: one row that every commit updates gets slower and slower to read while a
-- snapshot, such as pg_dump's, keeps its old versions alive.
CREATE TABLE commits (
    -- Above the numbers of all earlier commits, and not below any number that this one handed out.
    number      BIGINT  NOT NULL,
    -- Random. By it a replica that lost the answer to its commit finds out what happened.
    token       BIGINT  NOT NULL,
    -- The first and last number that it handed out, or 0 for both.
    first_given BIGINT  NOT NULL,
    last_given  BIGINT  NOT NULL,
    -- Whether it may have changed rows that another replica remembers, such as those of its pools.
    broad       BOOLEAN NOT NULL,
    -- The hashes of the names whose kept rows it changed. The names are lock keys.
    changed     INTEGER[] NOT NULL,
    PRIMARY KEY (number, token)
);
INSERT INTO commits SELECT last_number, 0, 0, 0, TRUE, '{}' FROM gate;
