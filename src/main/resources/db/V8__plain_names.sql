-- Each column gets one meaning, and the API's word where it has one.
ALTER TABLE rests RENAME TO cooldowns;
ALTER TABLE pools RENAME COLUMN resting TO cooling;
ALTER TABLE pools RENAME COLUMN seat TO ordinal;

-- When a batch with whenFull: block is dropped unless it has started, and when a stalled upload is.
ALTER TABLE batches RENAME COLUMN deadline TO block_deadline;
ALTER TABLE batches ADD COLUMN upload_deadline BIGINT;
UPDATE batches SET upload_deadline = block_deadline, block_deadline = NULL WHERE presence = 'UPLOADING';

-- How far the items of a deleted batch have been removed. next_position is now only for its fresh items.
ALTER TABLE batches ADD COLUMN swept_to INTEGER NOT NULL DEFAULT 0;
UPDATE batches SET swept_to = next_position WHERE presence = 'DELETED';
