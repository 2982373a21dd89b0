-- The attempts made before the item got its present Idempotency-Key, and when that key was first sent.
ALTER TABLE items ADD COLUMN key_base INTEGER NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN key_sent_at BIGINT;
-- False once an item that was in doubt has been resolved or retried, and for items whose past is not known.
ALTER TABLE items ADD COLUMN may_change_key BOOLEAN NOT NULL DEFAULT FALSE;
-- When someone last queued it again.
ALTER TABLE items ADD COLUMN retried_at BIGINT;
-- Its state is a person's word, and so can be corrected.
ALTER TABLE items ADD COLUMN resolved BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX items_unknown_by_key ON items (batch, lock_key, position) WHERE lock_key IS NOT NULL AND stage = 5;

-- Whether an unknown item holds back the later items of its lock key.
ALTER TABLE batches ADD COLUMN ordered BOOLEAN NOT NULL DEFAULT TRUE;
-- How many items at its end have been taken or passed over, working backwards to get round a run of bad rows.
ALTER TABLE batches ADD COLUMN passed_from_end INTEGER NOT NULL DEFAULT 0;

-- A line for each origin that sent Retry-After: until when, a space, and the origin.
ALTER TABLE pools ADD COLUMN closed_origins TEXT NOT NULL DEFAULT '';
-- Rises each time that an operator clears the back-off.
ALTER TABLE pools ADD COLUMN backoff_resets BIGINT NOT NULL DEFAULT 0;
-- A batch that someone has just resumed or retried, until the runner has heard that its backend may be mended.
ALTER TABLE pools ADD COLUMN probe_for BIGINT;

-- The stages are 0 queued, 1 queued in doubt, 2 running, 3 succeeded, 4 failed, 5 unknown and 6 cancelled.

-- No key was sent before its batch started.
UPDATE items SET key_sent_at = (SELECT started_at FROM batches WHERE number = items.batch)
WHERE attempts > 0 AND stage <> 3;

-- Resolving left the error of the doubtful call in place.
UPDATE items SET resolved = TRUE
WHERE (stage = 3 AND error IS NOT NULL)
   OR (stage = 4 AND (note IS NOT NULL OR status IS NULL OR status IN (302, 303) OR status >= 500));

-- A 408, or a 2xx that successWhen did not list, was taken for "not applied". Those items are in doubt after all.
UPDATE items
SET stage = CASE WHEN stage = 0 THEN 1 WHEN stage IN (4, 6) THEN 5 ELSE stage END,
    in_doubt = CASE WHEN stage = 2 THEN TRUE ELSE in_doubt END,
    repeats = TRUE,
    resolved = FALSE
WHERE (stage IN (0, 2, 4, 6) OR (stage = 1 AND attempts > attempt_base)) AND (status = 408 OR status BETWEEN 200 AND 299);

UPDATE batches
SET (queued, doubted, failed, unknown, cancelled) = (
    SELECT count(*) FILTER (WHERE stage = 0), count(*) FILTER (WHERE stage = 1), count(*) FILTER (WHERE stage = 4),
           count(*) FILTER (WHERE stage = 5), count(*) FILTER (WHERE stage = 6)
    FROM items WHERE id >= batches.number * 16777216 AND id < (batches.number + 1) * 16777216)
WHERE presence = 'VISIBLE' AND succeeded < total;

-- A batch with unknown items is kept, and once it has ended it shows as failed unless it was cancelled.
UPDATE batches SET kept_from = NULL WHERE presence = 'VISIBLE' AND (unknown > 0 OR (doubted > 0 AND cancel IS NOT NULL));
UPDATE batches SET state = 'FAILED' WHERE state = 'CANCELLED' AND cancel IS NULL AND unknown > 0;

UPDATE pools
SET (unknown, batches_failed, batches_cancelled) = (
    SELECT coalesce(sum(unknown + CASE WHEN cancel IS NULL THEN 0 ELSE doubted END), 0),
           count(*) FILTER (WHERE state = 'FAILED'), count(*) FILTER (WHERE state = 'CANCELLED')
    FROM batches WHERE pool = pools.name AND state IS NOT NULL);
