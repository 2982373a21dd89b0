package io.sluice.queue;

import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * A batch's public id. Backends see it in each item's Idempotency-Key, so the random salt keeps it from recurring after
 * a restore or in another store.
 */
public record BatchId(long number, long salt) {
    private static final Pattern FORM = Pattern.compile("[0-9a-f]{26}");

    public static BatchId parse(String id) {
        if (!FORM.matcher(id).matches()) {
            throw notFound();
        }
        return new BatchId(HexFormat.fromHexDigitsToLong(id, 0, 10), HexFormat.fromHexDigitsToLong(id, 10, 26));
    }

    public static Problem notFound() {
        return new Problem(
                ErrorCode.BATCH_NOT_FOUND,
                "There is no batch with this id. Ended batches are deleted after sluice.retention.");
    }

    @Override
    public String toString() {
        return HexFormat.of().toHexDigits(number, 10) + HexFormat.of().toHexDigits(salt);
    }
}
