ALTER TABLE pools ADD COLUMN item_key TEXT;
ALTER TABLE pools ADD COLUMN item_key_retention BIGINT NOT NULL DEFAULT 7776000000000; -- 90 days

-- The SHA-256 of the file that a batch came from, and for a workbook the name of the sheet.
ALTER TABLE batches ADD COLUMN file_digest ${text};
-- The line of its first item, or 0 if rows between its items were skipped.
ALTER TABLE batches ADD COLUMN file_first_line BIGINT;
CREATE INDEX batches_by_file ON batches (file_digest) WHERE file_digest IS NOT NULL;
CREATE INDEX batches_by_name ON batches (name, pool, (number + 0)) WHERE name IS NOT NULL;
CREATE INDEX batches_with_unknown ON batches (pool, (number + 0))
    WHERE unknown > 0 OR (cancel IS NOT NULL AND doubted + confirming > 0);

-- It was cancelled while it had a claim, so it must not wait for another attempt.
ALTER TABLE items ADD COLUMN cancel_asked BOOLEAN NOT NULL DEFAULT FALSE;

-- "This item replaces that one." A row is void if the batch of by_item is DISCARDED, and goes before that batch does.
CREATE TABLE replacements (
    item    BIGINT NOT NULL,
    by_item BIGINT NOT NULL,
    by_salt BIGINT NOT NULL,
    by_pool TEXT   NOT NULL,
    PRIMARY KEY (item, by_item)
) ${clustered};
CREATE INDEX replacements_by_successor ON replacements (by_item);

-- Which items have which itemKey. Each entry is 16 bytes: the rest of the key's hash, and an item's id.
CREATE TABLE key_blocks (
    pool    ${text}  NOT NULL,
    place   BIGINT   NOT NULL, -- bucket * 2^32 + the block's number in its bucket
    entries ${bytes} NOT NULL,
    PRIMARY KEY (pool, place)
);

-- The batches that have entries in key_blocks. A row outlasts its batch, until those entries are removed.
-- A batch without keys that replaced items gets a row when it is swept.
CREATE TABLE keyed_batches (
    batch           ${id} PRIMARY KEY,
    salt            BIGINT   NOT NULL,
    pool            ${text}  NOT NULL,
    compared_fields ${bytes} NOT NULL,
    swept_at        BIGINT -- 0 if it never ran, so that nothing of it need be kept
);
CREATE INDEX keyed_batches_by_pool ON keyed_batches (pool, swept_at);

-- What is kept of an item with an itemKey once it is deleted. It holds none of the item's text.
CREATE TABLE kept_items (
    id            ${id} PRIMARY KEY,
    stage         INTEGER NOT NULL,
    ended_at      BIGINT  NOT NULL,
    values_digest BIGINT  NOT NULL
);
