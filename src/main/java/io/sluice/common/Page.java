package io.sluice.common;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Part of a list, and the cursor that continues it. */
public record Page<T>(List<T> entries, @Nullable String next) {
    public static final String DEFAULT_LIMIT = "100";
    private static final int MAX_LIMIT = 1_000;

    public static int checkLimit(int limit) {
        return Require.between("limit", limit, 1, MAX_LIMIT);
    }

    public static Problem badCursor() {
        return Problem.badRequest("after must be the \"next\" of an earlier page.");
    }

    /** Cuts a page from up to {@code limit + 1} rows; the extra row only tells that there is more. */
    public static <T> Page<T> of(List<T> rows, int limit, Function<T, String> cursor) {
        return rows.size() <= limit
                ? new Page<>(rows, null)
                : new Page<>(rows.subList(0, limit), cursor.apply(rows.get(limit - 1)));
    }
}
