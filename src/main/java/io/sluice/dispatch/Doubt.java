package io.sluice.dispatch;

import io.sluice.function.run.Inquiry;
import io.sluice.store.Row;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * What is stored about a confirming item. Times are on the store's clock.
 *
 * @param attempts since the last manual retry
 * @param hasEarlierDoubt whether an attempt before the last one may have been applied too
 * @param accepted whether an earlier attempt or an inquiry got a 2xx
 * @param status that of its last call's answer, or 0
 * @param failedBefore whether the backend may hold a failure of this payment that is older than the last call
 * @param sentTo the {@link Inquiry#recipient} of its last call; empty if the function had no inquiry then
 * @param controlVersion its pool's version when its last control question was claimed
 */
record Doubt(
        long item,
        int attempts,
        boolean hasEarlierDoubt,
        boolean accepted,
        int status,
        boolean failedBefore,
        long callEndedAt,
        int inquiries,
        Purpose next,
        long controlVersion,
        String sentTo,
        @Nullable String lockKey) {
    static final String COLUMNS = """
            id, attempts - attempt_base, in_doubt, accepted, status, failed_before,
            call_ended_at, inquiries, next_inquiry, control_version, coalesce(sent_to, ''), lock_key""";

    /** A 409 is how many backends turn down a payment that they already have. */
    boolean isKnownToTheBackend() {
        return accepted || status / 100 == 2 || status == 409;
    }

    /** Whether its last call was refused, so that it is in doubt only through an earlier one. */
    boolean wasRefused() {
        return status / 100 == 4 && status != 408 && status != 429 && status != 499;
    }

    static Doubt read(Row row) throws SQLException {
        return new Doubt(
                row.number(),
                row.integer(),
                row.flag(),
                row.flag(),
                row.integer(),
                row.flag(),
                row.number(),
                row.integer(),
                Purpose.valueOf(row.text()),
                row.number(),
                row.text(),
                row.textOrNull());
    }
}
