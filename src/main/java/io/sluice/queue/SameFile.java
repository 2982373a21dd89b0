package io.sluice.queue;

import static io.sluice.store.Bulk.params;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.store.Bulk;
import io.sluice.store.Sql;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A kept batch of the same pool that came from a file with the same bytes.
 *
 * @param applied whether any of its items is or may yet be applied
 * @param keyed whether its items have keys
 */
record SameFile(BatchId batch, int total, boolean keyed, boolean applied) {
    /** The pool is compared as an expression, so that neither engine takes an index of pools for this. */
    private static final String FIND = """
            SELECT number, salt, total, (SELECT batch FROM keyed_batches WHERE batch = number) IS NOT NULL,
                   succeeded + unknown + running + doubted + confirming > 0 OR (queued > 0 AND cancel IS NULL) AS applied
            FROM batches WHERE file_digest = ? AND pool || '' = ? AND presence = 'VISIBLE'
            ORDER BY applied DESC, number + 0 DESC LIMIT 1""";

    private static final Bulk NOTE = new Bulk("UPDATE batches SET file_digest = ?text WHERE number = ?number");

    /** Refuses if one of them applied anything. Otherwise returns the newest, whose items the upload then replaces. */
    static @Nullable SameFile requireNoneApplied(Sql sql, String pool, String digest) {
        SameFile found = sql.first(
                FIND,
                row -> new SameFile(new BatchId(row.number(), row.number()), row.integer(), row.flag(), row.flag()),
                digest,
                pool);
        if (found != null && found.applied) {
            throw found.refusal();
        }
        return found;
    }

    static void note(QueueTx queue, BatchRow batch, String digest) {
        queue.flush();
        queue.tx.updateEach(NOTE, List.of(batch.number()), number -> params(digest, number));
    }

    /** Keys tell which items an upload replaces even where rows were skipped, so positions serve only without them. */
    boolean isReplacedByPosition(boolean uploadHasKeys) {
        return !keyed || !uploadHasKeys;
    }

    Problem refusal() {
        String cause = applied ? "whose items are or may yet be applied" : "some of whose items were sent again since";
        return new Problem(
                        ErrorCode.DUPLICATE_BATCH,
                        ("This file is the same, byte for byte, as that of batch %s, %s. Nothing was stored. Look at that"
                                        + " batch, and retry what failed. If all of it is meant to be sent again, add allowDuplicate=true.")
                                .formatted(batch, cause))
                .with("batch", batch.toString());
    }
}
