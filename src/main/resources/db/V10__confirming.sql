-- Stage 7 is confirming. Such an item's ready_at is the time of its next inquiry, or null while one is under way.
ALTER TABLE items ADD COLUMN call_ended_at BIGINT;
ALTER TABLE items ADD COLUMN inquiries INTEGER;
ALTER TABLE items ADD COLUMN inquiry_claim BIGINT;
-- The purpose of its next inquiry, and its pool's version when the last control question was claimed.
ALTER TABLE items ADD COLUMN next_inquiry TEXT;
ALTER TABLE items ADD COLUMN control_version BIGINT;
-- Who got its last call, if its function can ask about calls.
ALTER TABLE items ADD COLUMN sent_to TEXT;
-- An answer other than the one in "status" was a 2xx, so the backend has certainly heard of the item.
ALTER TABLE items ADD COLUMN accepted BOOLEAN NOT NULL DEFAULT FALSE;
-- The backend may hold a failure of this payment that is older than the last call.
ALTER TABLE items ADD COLUMN failed_before BOOLEAN NOT NULL DEFAULT FALSE;
-- The few headers of its answer that are kept, as a JSON object.
ALTER TABLE items ADD COLUMN headers ${bytes};
UPDATE items SET failed_before = TRUE WHERE attempt_base > 0 AND stage <> 3;

DROP INDEX items_unknown_by_key;
CREATE INDEX items_unsettled_by_key ON items (batch, lock_key, position) WHERE lock_key IS NOT NULL AND stage IN (5, 7);

ALTER TABLE batches ADD COLUMN confirming INTEGER NOT NULL DEFAULT 0;
ALTER TABLE batches DROP CONSTRAINT counts_add_up;
ALTER TABLE batches ADD CONSTRAINT counts_add_up
    CHECK (queued + doubted + running + succeeded + failed + unknown + cancelled + confirming = total);
-- It paused itself, and goes on once a probe and then a call have succeeded.
ALTER TABLE batches ADD COLUMN awaits_recovery BOOLEAN NOT NULL DEFAULT FALSE;

ALTER TABLE pools ADD COLUMN confirming BIGINT NOT NULL DEFAULT 0;
ALTER TABLE pools ADD COLUMN has_slot_claims BOOLEAN NOT NULL DEFAULT FALSE;

-- Claims that take a slot but send no item: inquiries and probes.
CREATE TABLE slot_claims (
    pool     ${text} NOT NULL,
    claim    BIGINT  NOT NULL,
    item     BIGINT  NOT NULL, -- the one that is asked about; for a probe, the first of its batch
    purpose  TEXT    NOT NULL,
    claimant BIGINT  NOT NULL,
    deadline BIGINT  NOT NULL,
    cooldown BIGINT  NOT NULL,
    PRIMARY KEY (pool, claim, item)
) ${clustered};
