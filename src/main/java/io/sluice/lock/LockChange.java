package io.sluice.lock;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A checked request that is ready for the store, where it can run alone or in one command with others.
 *
 * @param keys those that it is known to need, which are loaded ahead
 * @param leases those of which it needs every key
 * @param rule runs in the transaction, and returns a supplier of the answer, which is called after the commit. Only the
 *     supplier may throw a refusal or count a metric, since a transaction is shared and may run again.
 */
record LockChange<T>(List<String> keys, List<String> leases, Function<LockRules, Supplier<T>> rule) {
    LockChange(List<String> keys, Function<LockRules, Supplier<T>> rule) {
        this(keys, List.of(), rule);
    }

    /** The same change, with its answer converted. */
    <U> LockChange<U> map(Function<T, U> convert) {
        return new LockChange<>(keys, leases, rules -> {
            Supplier<T> answer = rule.apply(rules);
            return () -> convert.apply(answer.get());
        });
    }
}
