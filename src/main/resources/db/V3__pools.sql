CREATE TABLE pools (
    name              ${text} PRIMARY KEY,
    seat              BIGINT  NOT NULL, -- deals the pools out to the replicas in turn
    slot_limit        INTEGER NOT NULL,
    queue_capacity    BIGINT  NOT NULL,
    rate              TEXT,
    function          ${bytes},
    configured        TEXT,             -- digest of the configuration that last put it
    paused            BOOLEAN NOT NULL DEFAULT FALSE,
    deleted           BOOLEAN NOT NULL DEFAULT FALSE, -- the row stays while it has batches or resting slots

    runner            BIGINT  NOT NULL DEFAULT 0,     -- the one replica that may claim its items
    version           BIGINT  NOT NULL DEFAULT 0,     -- rises with each change that makes unsent claims void
    needs_step        BOOLEAN NOT NULL DEFAULT FALSE,
    wake_at           BIGINT,                         -- no batch wakes and no rest ends before this
    resting           BOOLEAN NOT NULL DEFAULT FALSE,
    side_lanes        TEXT    NOT NULL DEFAULT '',
    paced_until       BIGINT  NOT NULL DEFAULT 0,     -- no call has started, or can yet start, later than this
    slots             INTEGER NOT NULL DEFAULT 0,     -- the limit at the last claim
    throttled_to      INTEGER,
    waiting_on        TEXT,

    -- Sums over its batches, kept here so that admission and scrapes read one row.
    queued            BIGINT  NOT NULL DEFAULT 0,
    running           BIGINT  NOT NULL DEFAULT 0,
    within_caps       BIGINT  NOT NULL DEFAULT 0, -- the running, less those claimed ahead of their batch's cap
    unknown           BIGINT  NOT NULL DEFAULT 0,
    batches_queued    BIGINT  NOT NULL DEFAULT 0,
    batches_running   BIGINT  NOT NULL DEFAULT 0,
    batches_paused    BIGINT  NOT NULL DEFAULT 0,
    batches_succeeded BIGINT  NOT NULL DEFAULT 0,
    batches_failed    BIGINT  NOT NULL DEFAULT 0,
    batches_cancelled BIGINT  NOT NULL DEFAULT 0,
    CONSTRAINT pool_sums_are_not_negative CHECK (queued >= 0 AND running >= 0 AND unknown >= 0)
) ${clustered};
INSERT INTO pools (name, seat, slot_limit, queue_capacity) VALUES ('default', 0, 256, 10000000);

CREATE TABLE batch_numbers (
    last_number BIGINT NOT NULL
);
INSERT INTO batch_numbers VALUES (0);

CREATE TABLE batches (
    number               ${id} PRIMARY KEY,
    salt                 BIGINT  NOT NULL, -- with the number, the public id
    pool                 ${text} NOT NULL,
    name                 TEXT,
    total                INTEGER NOT NULL,
    max_attempts         INTEGER NOT NULL,
    pause_after_failures INTEGER,
    created_at           BIGINT  NOT NULL,
    start_at             BIGINT,
    callback_url         TEXT,
    fingerprint          TEXT,

    presence             TEXT    NOT NULL,
    idempotency_key      ${text},
    state                ${text},          -- as callers see it; null unless it is VISIBLE
    concurrency          INTEGER,
    priority             INTEGER NOT NULL,
    paused_reason        TEXT,
    cancel               TEXT,

    -- Its items by stage.
    queued               INTEGER NOT NULL,
    doubted              INTEGER NOT NULL,
    running              INTEGER NOT NULL,
    succeeded            INTEGER NOT NULL,
    failed               INTEGER NOT NULL,
    unknown              INTEGER NOT NULL,
    cancelled            INTEGER NOT NULL,

    largest_item         INTEGER NOT NULL, -- in bytes
    next_position        INTEGER NOT NULL, -- where the pass over its fresh items, or a sweep, goes on
    due_at               BIGINT,           -- none of its timed items is ready before this
    lane                 ${text},          -- set while it has an item ready
    turn                 BIGINT  NOT NULL,
    wake_at              BIGINT,           -- set while it will have one later
    deadline             BIGINT,           -- for the next slice of an upload, or the start of a blocked batch
    slots                INTEGER NOT NULL, -- its cap at the last claim
    failures             INTEGER NOT NULL, -- since the last resume
    streak               INTEGER NOT NULL, -- calls in a row that ended unknown or 401
    last_error           TEXT,
    queued_at            BIGINT  NOT NULL,
    started_at           BIGINT,
    finished_at          BIGINT,
    kept_from            BIGINT,           -- when its retention began

    function             ${bytes},
    csv_columns          ${bytes},
    CONSTRAINT counts_add_up
        CHECK (queued + doubted + running + succeeded + failed + unknown + cancelled = total),
    CONSTRAINT counts_are_not_negative CHECK (queued >= 0 AND doubted >= 0 AND running >= 0 AND unknown >= 0)
);
-- With a plain "number", PostgreSQL may walk the primary key instead, through every other batch.
CREATE INDEX batches_by_state ON batches (pool, state, (number + 0));
CREATE INDEX batches_in_line ON batches (pool, lane, priority DESC, turn) WHERE lane IS NOT NULL;
CREATE INDEX batches_asleep ON batches (pool, wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX batches_with_claims ON batches (pool, (number + 0)) WHERE running > 0;
CREATE INDEX batches_hidden ON batches (number) WHERE state IS NULL;
CREATE INDEX batches_kept ON batches (kept_from) WHERE kept_from IS NOT NULL;
CREATE UNIQUE INDEX batches_by_key ON batches (idempotency_key) WHERE idempotency_key IS NOT NULL;

CREATE TABLE items (
    id           ${id} PRIMARY KEY, -- batch * 2^24 + position
    batch        BIGINT  NOT NULL,
    position     INTEGER NOT NULL,
    stage        INTEGER NOT NULL DEFAULT 0,
    ready_at     BIGINT,            -- while it waits: 0 if fresh, a time, or null behind another item of its key
    attempts     INTEGER NOT NULL DEFAULT 0,
    attempt_base INTEGER NOT NULL DEFAULT 0, -- attempts made before the last manual retry
    repeats      BOOLEAN NOT NULL DEFAULT FALSE, -- one of the attempts since then may have been applied

    -- Its claim, kept after a crash so that a late result can still be matched.
    claim        BIGINT,
    claimant     BIGINT,
    in_doubt     BOOLEAN,
    effect       TEXT,
    deadline     BIGINT,
    cooldown     BIGINT,

    started_at   BIGINT,
    finished_at  BIGINT,
    status       INTEGER,
    truncated    BOOLEAN NOT NULL DEFAULT FALSE,
    lock_key     ${text},
    error        TEXT,
    note         TEXT,
    output       ${bytes},
    item         ${bytes} NOT NULL,
    CONSTRAINT running_items_are_claimed CHECK (stage <> 2 OR claim IS NOT NULL)
);
-- An item that is sent once and succeeds, as most are, is in none of these but for the moment that it runs.
CREATE INDEX items_timed ON items (batch, ready_at, position) WHERE ready_at > 0;
CREATE INDEX items_notable ON items (batch, stage, position) WHERE stage <> 0 AND stage <> 3;
CREATE INDEX items_by_key ON items (batch, lock_key, position) WHERE lock_key IS NOT NULL AND stage <= 2;

-- Slots whose backend may still be working on a call that has lost its caller.
CREATE TABLE rests (
    pool    ${text} NOT NULL,
    claim   BIGINT  NOT NULL,
    item    BIGINT  NOT NULL,
    ends_at BIGINT  NOT NULL,
    PRIMARY KEY (pool, claim, item)
) ${clustered};

-- Items to wake when somebody else lets go of their lock key.
CREATE TABLE key_waits (
    item     ${id} PRIMARY KEY,
    lock_key ${text} NOT NULL
);
CREATE INDEX key_waits_by_key ON key_waits (lock_key, item);

-- How far each retry with an Idempotency-Key has got.
CREATE TABLE retries (
    batch           BIGINT  NOT NULL,
    idempotency_key ${text} NOT NULL,
    fingerprint     TEXT    NOT NULL,
    next_position   INTEGER NOT NULL,
    PRIMARY KEY (batch, idempotency_key)
) ${clustered};
