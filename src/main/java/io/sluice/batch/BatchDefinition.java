package io.sluice.batch;

import io.sluice.json.Json;
import org.jspecify.annotations.Nullable;

/**
 * What a request for a batch holds besides its items.
 *
 * @param columns the names of a CSV file's columns, as a JSON array
 */
record BatchDefinition(
        BatchFields fields,
        @Nullable Json function,
        @Nullable Json columns) {}
