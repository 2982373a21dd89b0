package io.sluice.queue;

/**
 * Where an item's value is stored. SQLite writes a whole row again when any column changes, so a large value is in
 * {@code large_items}, and the item's own column is then empty. No JSON is empty, so that tells the two cases apart.
 */
public final class ItemValues {
    /** For a query of items. */
    public static final String VALUE =
            "CASE WHEN length(item) > 0 THEN item ELSE (SELECT value FROM large_items WHERE id = items.id) END";

    /** For a query of items: the bytes of the value and the output together. */
    static final String SIZE = """
            coalesce(nullif(length(item), 0), (SELECT length(value) FROM large_items WHERE id = items.id))
                + coalesce(length(output), 0)""";

    private static final int LARGEST_IN_ITS_ROW = 2_000;

    private ItemValues() {}

    static boolean isLarge(byte[] value) {
        return value.length > LARGEST_IN_ITS_ROW;
    }
}
