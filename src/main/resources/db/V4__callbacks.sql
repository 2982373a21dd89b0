-- Callbacks not yet delivered. Each holds the batch as it ended, so it outlasts a retry or a delete of that batch.
CREATE TABLE callbacks (
    id         ${id} PRIMARY KEY,
    origin     ${text}  NOT NULL,
    url        ${text}  NOT NULL,
    batch      ${text}  NOT NULL,
    body       ${bytes} NOT NULL,
    attempts   INTEGER  NOT NULL,
    created_at BIGINT   NOT NULL,
    -- While an attempt is under way, when another replica may take it for lost.
    due_at     BIGINT   NOT NULL
);
CREATE INDEX callbacks_by_origin ON callbacks (origin, due_at);
