package io.sluice.queue;

import static io.sluice.store.Bulk.params;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A kept batch of the same pool that came from the same {@link SourceFile}.
 *
 * @param keyed whether its items have keys
 * @param applied whether any of its items is or may yet be applied
 */
record SameFile(BatchId batch, long firstLine, int total, boolean keyed, boolean applied) {
    /** The pool is compared as an expression, so that neither engine takes an index of pools for this. */
    private static final String FIND = """
            SELECT number, salt, file_first_line, total,
                   (SELECT batch FROM keyed_batches WHERE batch = number) IS NOT NULL,
                   succeeded + unknown + running + doubted + confirming > 0
                       OR (queued > 0 AND cancel IS NULL) AS applied
            FROM batches WHERE file_digest = ? AND pool || '' = ? AND presence = 'VISIBLE'
            """;

    private static final String APPLIED_OR_NEWEST = FIND + "ORDER BY applied DESC, number + 0 DESC LIMIT 1";
    private static final String NEWEST = FIND + "ORDER BY number + 0 DESC LIMIT 1";
    private static final Bulk NOTE =
            new Bulk("UPDATE batches SET file_digest = ?text, file_first_line = ?number WHERE number = ?number");

    /** The batch whose items the upload replaces index for index, if any. Refuses a file that must not go again. */
    static @Nullable SameFile toReplace(Sql sql, String pool, SourceFile file, boolean uploadHasKeys) {
        boolean allowed = file.repeat() == SourceFile.Repeat.ALLOWED;
        SameFile found = sql.first(allowed ? NEWEST : APPLIED_OR_NEWEST, SameFile::read, file.digest(), pool);
        if (found == null || (found.applied && allowed)) {
            return null;
        } else if (found.applied) {
            throw found.refusal("whose items are or may yet be applied");
        } else if (found.linesUpWith(file)) {
            return found;
        } else if (found.keyed && uploadHasKeys) {
            // Keys tell which items are replaced, wherever their rows are.
            return null;
        }
        throw found.refusal(
                "but other rows of it are read now, so Sluice cannot tell which items they replace",
                "Retry that batch, or delete it and send this again.");
    }

    private static SameFile read(Row row) throws SQLException {
        return new SameFile(
                new BatchId(row.number(), row.number()), row.number(), row.integer(), row.flag(), row.flag());
    }

    /** A row past this batch's end may have a twin in a still earlier batch, which would stay retriable. */
    private boolean linesUpWith(SourceFile file) {
        return firstLine != SourceFile.WITH_GAPS && firstLine == file.firstLine() && file.total() <= total;
    }

    static void note(QueueTx queue, BatchRow batch, SourceFile file) {
        queue.flush();
        queue.tx.updateEach(NOTE, List.of(batch.number()), number -> params(file.digest(), file.firstLine(), number));
    }

    /** Whether a row may go though its item was sent anew, which is so if the caller or the row's key decides that. */
    boolean mayBeReplacedInPart(SourceFile file, boolean uploadHasKeys) {
        return file.repeat() == SourceFile.Repeat.ALLOWED || (keyed && uploadHasKeys);
    }

    Problem refusal(String cause) {
        return refusal(
                        cause,
                        "Look at that batch, and retry what failed."
                                + " If all of it is meant to be sent again, add allowDuplicate=true.")
                .offering("allowDuplicate=true");
    }

    private Problem refusal(String cause, String wayOut) {
        String detail = "This file is the same, byte for byte, as that of batch %s, %s. Nothing was stored. %s"
                .formatted(batch, cause, wayOut);
        return new Problem(ErrorCode.DUPLICATE_BATCH, detail).with("batch", batch.toString());
    }
}
