package io.sluice.lock;

import io.sluice.store.Command;
import io.sluice.store.Roster;
import io.sluice.store.Shortcut;
import io.sluice.store.Store;
import io.sluice.store.Tx;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;

/** Runs the {@link LockRules} in the store's transactions, and after each commit tells waiters and watchers. */
@Component
public final class LockStore implements Roster.Listener {
    /** If a commit fails with its outcome unknown, a waiter that it may have granted asks again after this long. */
    private static final long DOUBT_MICROS = 1_000_000;

    private static final Set<Shortcut> EARLY = Set.of(Shortcut.DECIDE_EARLY);

    private final Store store;
    private final LocalWaiters waiters;
    private final LocalWatchers watchers;
    private final LockMetrics metrics;
    private final SingletonSupplier<ItemWaits.Source> pools;
    private final SingletonSupplier<PermitBudget.Source> budgets;

    LockStore(
            Store store,
            LocalWaiters waiters,
            LocalWatchers watchers,
            LockMetrics metrics,
            ObjectProvider<ItemWaits.Source> pools,
            ObjectProvider<PermitBudget.Source> budgets) {
        this.store = store;
        this.waiters = waiters;
        this.watchers = watchers;
        this.metrics = metrics;
        this.pools = SingletonSupplier.of(pools::getObject);
        this.budgets = SingletonSupplier.of(budgets::getObject);
    }

    /** Lets another feature take and release locks inside its own command, and so in the same commit. */
    public ItemLocks forItems(Tx tx) {
        return in(tx).rules.items;
    }

    /** Loads that pool's permits. */
    public PermitLine permitsOf(Tx tx, String pool) {
        return in(tx).rules.handOffs.permitsOf(pool);
    }

    LockRules rules(Tx tx) {
        return in(tx).rules;
    }

    <T extends @Nullable Object> T write(Collection<String> keys, Function<LockRules, T> rule) {
        return store.write(command(keys, rule));
    }

    /** For a rule that also needs all the keys of those leases. */
    <T extends @Nullable Object> T write(
            Collection<String> keys, Collection<String> leases, Function<LockRules, T> rule) {
        return store.write(command(keys, leases, rule));
    }

    /** A command whose keys are loaded in one query with those of the other commands in its commit. */
    <T extends @Nullable Object> Command<T> command(Collection<String> keys, Function<LockRules, T> rule) {
        return command(keys, List.of(), rule);
    }

    private <T extends @Nullable Object> Command<T> command(
            Collection<String> keys, Collection<String> leases, Function<LockRules, T> rule) {
        return Command.of(
                shortcuts(keys),
                tx -> {
                    in(tx).copy.announce(keys);
                    in(tx).copy.announceLeases(leases);
                },
                tx -> rule.apply(in(tx).rules));
    }

    /** A permit is never decided early. Saying so at once spares its transaction a false start. */
    private static Set<Shortcut> shortcuts(Collection<String> keys) {
        return keys.stream().anyMatch(PermitLine::isPermitKey) ? Set.of() : EARLY;
    }

    /** Works out, without a write, the alarms that those first in these keys' lines should have. */
    List<HandOffs.Alarm> readAlarms(Collection<String> keys) {
        return store.read(sql -> {
            long now = store.now();
            var readOnly = new HandOffs.Context(
                    LockStore::refuseWrite,
                    waiters::acquisitionOf,
                    LockStore::refuseWrite,
                    line -> budgets.obtain().reading(sql, now, line));
            HandOffs handOffs = new HandOffs(new WorkingCopy(new LockRows(sql)), readOnly, now);
            handOffs.locks(keys);
            return handOffs.alarms();
        });
    }

    @SuppressWarnings("TypeParameterUnusedInFormals") // It never returns.
    private static <T> T refuseWrite() {
        throw new IllegalStateException("A read grants and offers nothing");
    }

    @Override
    public void rosterChanged(Tx tx, Roster roster) {
        evictWaitersOfDeadReplicas(tx);
    }

    List<PlaceInLine> evictWaitersOfDeadReplicas(Tx tx) {
        return in(tx).rules.evict(new LockRows(tx).placesOfDeadReplicas());
    }

    private LockTx in(Tx tx) {
        return tx.part(LockTx.class, LockTx::new);
    }

    private final class LockTx implements Tx.Part {
        private final Tx tx;
        private final WorkingCopy copy;
        private final LockRules rules;

        LockTx(Tx tx) {
            tx.requireGateAlone();
            this.tx = tx;
            copy = new WorkingCopy(new LockRows(tx));
            var context = new HandOffs.Context(
                    tx::nextNumber,
                    waiters::acquisitionOf,
                    () -> pools.obtain().in(tx),
                    line -> budgets.obtain().in(tx, line));
            rules = new LockRules(copy, context, tx.now());
        }

        @Override
        public void flush() {
            HandOffs handOffs = rules.handOffs;
            List<HandOffs.Alarm> alarms = handOffs.alarms();
            LockRows.save(tx, copy);
            handOffs.granted.keySet().forEach(id -> waiters.setAlarmHere(id, tx.now() + DOUBT_MICROS));
            tx.afterCommit(() -> {
                handOffs.granted.forEach(waiters::settle);
                alarms.forEach(waiters::setAlarm);
                watchers.committed(copy.loaded());
                metrics.ended(handOffs.released, handOffs.expired, tx.now());
            });
        }
    }
}
