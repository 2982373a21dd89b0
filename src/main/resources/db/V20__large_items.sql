-- An item's row is written again whenever its state changes, so a large value is kept apart. Its items.item is then empty.
CREATE TABLE large_items (
    id    ${id} PRIMARY KEY,
    value ${bytes} NOT NULL
);
