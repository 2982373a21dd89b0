package io.sluice.dispatch;

import io.sluice.store.Row;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * What is stored about a confirming item. Times are on the store's clock.
 *
 * @param attempts since the last manual retry
 * @param hasEarlierDoubt whether an attempt before the last one may have been applied too
 * @param accepted whether the backend has ever answered with a 2xx about it, and so has certainly heard of it
 * @param failedBefore whether the backend may hold a failure of this payment that is older than the last call
 * @param controlVersion its pool's version when its last control question was claimed
 */
record Doubt(
        long item,
        int attempts,
        boolean hasEarlierDoubt,
        boolean accepted,
        boolean failedBefore,
        long callEndedAt,
        int inquiries,
        Purpose next,
        long controlVersion,
        @Nullable String sentTo,
        @Nullable String lockKey) {
    static final String COLUMNS = """
            id, attempts - attempt_base, in_doubt, accepted OR coalesce(status / 100 = 2, FALSE), failed_before,
            call_ended_at, inquiries, next_inquiry, control_version, sent_to, lock_key""";

    static Doubt read(Row row) throws SQLException {
        return new Doubt(
                row.number(),
                row.integer(),
                row.flag(),
                row.flag(),
                row.flag(),
                row.number(),
                row.integer(),
                Purpose.valueOf(row.text()),
                row.number(),
                row.textOrNull(),
                row.textOrNull());
    }
}
