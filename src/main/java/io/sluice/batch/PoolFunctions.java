package io.sluice.batch;

import io.sluice.common.Problem;
import io.sluice.json.Json;
import io.sluice.pool.PoolService;
import io.sluice.queue.Pool;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Caches each pool's function, which saves a submission a read. A stale entry is harmless: the store refuses a batch
 * that was checked against another function, and after any refusal this rereads the function and, if it differs, tries
 * again.
 */
final class PoolFunctions {
    private final PoolService pools;
    private final Map<String, Optional<Json>> lastSeen = new ConcurrentHashMap<>();

    interface FunctionUse<T> {
        T with(@Nullable Json function) throws IOException;
    }

    PoolFunctions(PoolService pools) {
        this.pools = pools;
    }

    <T> T attempt(String pool, FunctionUse<T> use) throws IOException {
        Optional<Json> known = lastSeen.get(pool);
        Optional<Json> function = known == null ? reread(pool) : known;
        while (true) {
            try {
                return use.with(function.orElse(null));
            } catch (Problem refusal) {
                Optional<Json> current = refusal.status() < 500 ? reread(pool) : function;
                if (current.equals(function)) {
                    throw refusal;
                }
                function = current;
            }
        }
    }

    /** The pool as it is now. A sheet is read by its templates and can be read only once, so it cannot use the cache. */
    Pool current(String name) {
        lastSeen.remove(name);
        Pool pool = pools.get(name);
        lastSeen.put(name, Optional.ofNullable(pool.function()));
        return pool;
    }

    private Optional<Json> reread(String pool) {
        return Optional.ofNullable(current(pool).function());
    }
}
