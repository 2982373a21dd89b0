-- PostgreSQL refuses to update a table with no primary key once it is in a publication, and SQLite cannot add one.
ALTER TABLE gate RENAME TO old_gate;
CREATE TABLE gate (
    id             INTEGER PRIMARY KEY CHECK (id = 1),
    -- The last number handed out as a fence, claim id, turn or replica id.
    last_number    BIGINT  NOT NULL,
    -- On PostgreSQL, the last migration. A replica that was built for an earlier one writes nothing.
    schema_version INTEGER NOT NULL DEFAULT 0,
    -- On SQLite, the clock at the last write, up to a second early. It shows at start-up whether the clock was set back.
    written_at     BIGINT  NOT NULL DEFAULT 0,
    -- On SQLite, whether the file may hold remains of deleted items, and so is rewritten at the next stop.
    has_remains    BOOLEAN NOT NULL,
    -- Filled and emptied again, to find out whether the store has room for a write.
    probe          ${bytes}
);
INSERT INTO gate (id, last_number, has_remains) SELECT 1, last_number, last_number > 0 FROM old_gate;
DROP TABLE old_gate;

ALTER TABLE batch_numbers RENAME TO old_batch_numbers;
CREATE TABLE batch_numbers (
    id          INTEGER PRIMARY KEY CHECK (id = 1),
    last_number BIGINT NOT NULL
);
INSERT INTO batch_numbers SELECT 1, last_number FROM old_batch_numbers;
DROP TABLE old_batch_numbers;

-- Version 0.1.0 does not read schema_version, but calls clock_micros() before every write and renewal of its lease.
-- On PostgreSQL the clock becomes store_clock(), and the old name raises an error that 0.1.0 takes for an outage.
${retire_clock_micros}
