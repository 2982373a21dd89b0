-- Batch items now stand in lock_waiters with the requests, so no holder has to remember that items are waiting.
ALTER TABLE lock_holds DROP COLUMN watched;

-- key_waits has the ticket of each waiting item, and counts how often the key was kept for it in vain.
ALTER TABLE key_waits ADD COLUMN pool ${text} NOT NULL DEFAULT '';
ALTER TABLE key_waits ADD COLUMN ticket BIGINT NOT NULL DEFAULT 0;
ALTER TABLE key_waits ADD COLUMN misses INTEGER NOT NULL DEFAULT 0;
DROP INDEX key_waits_by_key;

-- Items were woken in the order of their ids. Ids lie below all tickets, so these items keep that order and go first.
UPDATE key_waits SET ticket = item, pool = coalesce((SELECT pool FROM batches WHERE number = item / 16777216), '');
CREATE INDEX key_waits_in_order ON key_waits (lock_key, pool, ticket);

-- A pool has one place in a key's line, for its earliest item. The seat is minus the item's id, the owner is the pool,
-- and the replica is 0. A row of lock_holds with such a seat keeps the key for that item for a moment.
INSERT INTO lock_waiters (key, ticket, lease, owner, max_holders, seat, replica)
SELECT lock_key, min(ticket), 'pool:' || pool || ':' || lock_key, pool, 0, -min(item), 0
FROM key_waits GROUP BY lock_key, pool;
