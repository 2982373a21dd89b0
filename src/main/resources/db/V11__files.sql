-- How a pool's uploads are read, as a JSON object; null if it has no defaults.
ALTER TABLE pools ADD COLUMN file_settings ${bytes};

-- The lines of a batch's file that did not become items, as JSON; null if there are none.
ALTER TABLE batches ADD COLUMN skipped ${bytes};
