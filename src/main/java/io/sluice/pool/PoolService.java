package io.sluice.pool;

import io.sluice.store.Roster;
import io.sluice.store.Store;
import io.sluice.web.Page;
import io.sluice.web.Problem;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Service;

/** All that can be done with pools. Refusals are thrown as {@link Problem}s. The caller checks rights. */
@Service
public final class PoolService {
    private static final int CANCELLED_AT_ONCE = 200;

    private final Store store;
    private final Ledgers ledgers;
    private final Runners runners;

    record Put(Pool pool, boolean created) {}

    PoolService(Store store, Ledgers ledgers, Runners runners) {
        this.store = store;
        this.ledgers = ledgers;
        this.runners = runners;
    }

    /** Its function is as it was given, headers and all. */
    public Pool get(String name) {
        return store.read(sql -> PoolRow.require(PoolTable.find(sql, name), name))
                .view(store.now());
    }

    /** By name. Null stands for all pools. */
    Page<Pool> list(@Nullable Set<String> names, String after, int limit) {
        if (!after.isEmpty() && !PoolRow.NAME.matcher(after).matches()) {
            throw Page.badCursor();
        }
        List<PoolRow> rows = store.read(sql -> names == null
                ? PoolTable.after(sql, after, limit + 1)
                : PoolTable.named(sql, new TreeSet<>(names).tailSet(after, false)));
        return Page.of(
                rows.stream()
                        .filter(pool -> !pool.deleted)
                        .map(pool -> pool.view(store.now()))
                        .toList(),
                limit,
                Pool::name);
    }

    /** {@code configured} is the digest of a configuration. A pool that it has put before is left as it is. */
    Put put(String name, PoolSettings settings, @Nullable String configured) {
        if (!PoolRow.NAME.matcher(name).matches()) {
            throw Problem.badRequest("A pool's name is up to 64 of A-Z, a-z, 0-9, '.', '_' and '-', and begins with a"
                    + " letter or digit.");
        }
        Put put = store.write(tx -> {
            Ledger ledger = ledgers.of(tx);
            PoolRow pool = ledger.findPool(name);
            boolean created = pool == null || pool.deleted;
            if (pool == null) {
                pool = ledger.adopt(new PoolRow(name, PoolTable.nextSeat(tx), settings));
                pool.runner = Seating.runnerOf(pool, Roster.read(tx));
            }
            if (created || configured == null || !configured.equals(pool.configured)) {
                pool.deleted = false;
                pool.configured = configured == null ? pool.configured : configured;
                set(ledger, pool, settings);
            }
            return new Put(pool.view(tx.now()), created);
        });
        awaitVoidClaims(put.pool());
        return put;
    }

    Pool patch(String name, UnaryOperator<PoolSettings> change) {
        return awaitVoidClaims(store.write(tx -> {
            Ledger ledger = ledgers.of(tx);
            PoolRow pool = ledger.pool(name);
            set(ledger, pool, change.apply(pool.settings));
            return pool.view(tx.now());
        }));
    }

    private static void set(Ledger ledger, PoolRow pool, PoolSettings settings) {
        if (pool.settings.function() != null && settings.function() == null && pool.unfinished() > 0) {
            throw busy(pool, "which need its function. Give a function, or let them end first.");
        }
        pool.settings = settings;
        pool.voidUnsentClaims();
        ledger.changed(pool);
        PoolTable.writeSettings(ledger.tx, pool);
    }

    Pool setPaused(String name, boolean paused) {
        return awaitVoidClaims(change(name, pool -> {
            pool.paused = paused;
            if (!paused) {
                pool.clearBackoff();
            }
        }));
    }

    private Pool change(String name, Consumer<PoolRow> change) {
        return store.writeUrgently(tx -> {
            Ledger ledger = ledgers.of(tx);
            PoolRow pool = ledger.pool(name);
            change.accept(pool);
            pool.voidUnsentClaims();
            ledger.changed(pool);
            return pool.view(tx.now());
        });
    }

    private Pool awaitVoidClaims(Pool pool) {
        if (pool.running() > 0) {
            runners.awaitVoidClaims(pool.name());
        }
        return pool;
    }

    /** Its ended batches stay until their retention is over. */
    void delete(String name, boolean force) {
        if (name.equals(PoolRow.DEFAULT)) {
            throw new Problem(
                    HttpStatus.CONFLICT,
                    "pool-permanent",
                    "The pool \"default\" always exists. Cancel its batches instead.");
        }
        Pool deleted = null;
        while (deleted == null) {
            deleted = store.<@Nullable Pool>writeSlice(tx -> deleteSlice(ledgers.of(tx), name, force));
        }
        awaitVoidClaims(deleted);
    }

    /** Null while there are batches left to cancel. */
    private static @Nullable Pool deleteSlice(Ledger ledger, String name, boolean force) {
        PoolRow pool = ledger.pool(name);
        if (pool.unfinished() > 0 && !force) {
            throw busy(pool, "so it stays. Let them end, or add ?force=true to cancel them and interrupt their calls.");
        }
        ledger.flush();
        for (BatchState state : BatchState.ACTIVE) {
            if (pool.batches(state) > 0) {
                interrupt(ledger, ledger.adopt(BatchTable.inState(ledger.tx, name, state, CANCELLED_AT_ONCE)));
            }
        }
        interrupt(ledger, ledger.withClaims(pool));
        pool.deleted = pool.activeBatches() == 0;
        // So that what has yet to be cancelled does not start meanwhile.
        pool.paused = !pool.deleted;
        pool.clearBackoff();
        pool.voidUnsentClaims();
        ledger.changed(pool);
        return pool.deleted ? pool.view(ledger.tx.now()) : null;
    }

    private static void interrupt(Ledger ledger, List<BatchRow> batches) {
        batches.forEach(batch -> ledger.change(batch, () -> batch.cancel(BatchRow.Cancel.INTERRUPT_CALLS)));
    }

    private static Problem busy(PoolRow pool, String consequence) {
        return new Problem(
                HttpStatus.CONFLICT,
                "pool-busy",
                "The pool \"%s\" has %d unfinished items, %s".formatted(pool.name, pool.unfinished(), consequence));
    }
}
