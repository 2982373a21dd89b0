package io.sluice.faults.soak;

import io.sluice.faults.Budget;
import java.time.Duration;
import java.util.List;

/**
 * One of the soak's pools.
 *
 * @param budget its settings at the start; the operator never raises the limit above this one
 * @param lockKeys what the keys begin with that some of its batches lock; null if none do
 */
record PoolPlan(Kind kind, Budget budget, int reserve, String lockKeys) {
    static final Duration COOLDOWN = Duration.ofSeconds(1);
    static final Duration TIMEOUT = Duration.ofSeconds(2);
    static final Duration SLOW_TIMEOUT = Duration.ofSeconds(7);

    enum Kind {
        PLAIN,
        IDEMPOTENT,
        CONFIRMING,
        /** Confirming, with an itemKey, and fed with CSV files. */
        FILES,
        COMMAND,
        /** Some of its calls outlast a membership. */
        SLOW
    }

    static List<PoolPlan> all() {
        return List.of(
                new PoolPlan(Kind.PLAIN, limitOnly("plain", 6), 0, null),
                new PoolPlan(Kind.IDEMPOTENT, new Budget("idempotent", 5, 3, 0, List.of()), 0, Keys.ACCOUNT),
                new PoolPlan(Kind.CONFIRMING, limitOnly("confirming", 5), 0, Keys.ACCOUNT),
                new PoolPlan(Kind.FILES, limitOnly("files", 4), 0, null),
                new PoolPlan(Kind.COMMAND, new Budget("commands", 3, 0, 5, List.of()), 0, Keys.ACCOUNT),
                new PoolPlan(
                        Kind.PLAIN, new Budget("budget", 5, 2, 20, Budget.alternateMinutes(50, 1)), 1, Keys.ACCOUNT),
                new PoolPlan(Kind.SLOW, limitOnly("slow", 4), 0, Keys.VAULT));
    }

    private static Budget limitOnly(String pool, int limit) {
        return new Budget(pool, limit, 0, 0, List.of());
    }

    String name() {
        return budget.pool();
    }

    String path() {
        return "/pools/" + name();
    }

    String settings(String bankUrl) {
        String budgeted = budget.settings(reserve);
        return "{\"function\": %s, \"itemKey\": %s, %s"
                .formatted(function(bankUrl), kind == Kind.FILES ? "\"{reference}\"" : null, budgeted.substring(1));
    }

    private String function(String bankUrl) {
        String times = "\"timeout\": \"%s\", \"cooldown\": \"%s\""
                .formatted(kind == Kind.SLOW ? SLOW_TIMEOUT : TIMEOUT, COOLDOWN);
        if (kind == Kind.COMMAND) {
            return "{\"type\": \"command\", \"name\": \"pay\", \"retryOn\": [75], \"failOn\": [65], " + times + "}";
        }
        String rules = """
                "successWhen": {"path": "/status", "in": ["SETTLED"]},
                "failedWhen": {"path": "/status", "in": ["REJECTED"]}""";
        String confirm = """
                , "probeUrl": "BANK/health",
                "confirm": {"url": "BANK/payouts/{reference}", "every": "200ms", "notFoundAfter": "2s", %s}
                """.formatted(rules);
        return """
                {"type": "http", "url": "BANK/payouts", "idempotent": %b, %s, %s,
                 "headers": {"Replica": "{secret:replica}", "Made-At": "{request:timestamp}"} %s}
                """.formatted(
                        kind == Kind.IDEMPOTENT,
                        times,
                        rules,
                        kind == Kind.CONFIRMING || kind == Kind.FILES ? confirm : "")
                .replace("BANK", bankUrl + "/" + name());
    }
}
