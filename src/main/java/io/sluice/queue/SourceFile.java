package io.sluice.queue;

/**
 * The file that an upload comes from, and which of its rows are the items.
 *
 * @param digest of its bytes, with the name of the sheet that was read if it is a workbook
 * @param firstLine where the first item is, or {@link #WITH_GAPS}
 * @param total the number of items
 */
public record SourceFile(String digest, long firstLine, int total, Repeat repeat) {
    /** Rows were skipped as paid, so an item's position does not tell its row. */
    public static final long WITH_GAPS = 0;

    /** What becomes of a file that was sent before. */
    public enum Repeat {
        /** The function does no harm when it is repeated, so earlier batches are not looked at. */
        HARMLESS,
        REFUSED,
        /** The caller asked for it, but it still replaces a batch of which nothing was applied. */
        ALLOWED
    }
}
