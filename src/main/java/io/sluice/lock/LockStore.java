package io.sluice.lock;

import io.sluice.store.Command;
import io.sluice.store.Roster;
import io.sluice.store.Sql;
import io.sluice.store.Tx;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;

/** Runs the {@link LockRules} in the store's transactions, and after each commit tells the waiters what it did. */
@Component
final class LockStore implements Roster.Listener {
    /** If a commit's fate stays unknown, a waiter that it may have granted looks for itself after this long. */
    private static final long DOUBT_MICROS = 1_000_000;

    private final Seats seats;
    private final LockMetrics metrics;
    private final SingletonSupplier<ItemWaits.Source> pools;

    LockStore(Seats seats, LockMetrics metrics, ObjectProvider<ItemWaits.Source> pools) {
        this.seats = seats;
        this.metrics = metrics;
        this.pools = SingletonSupplier.of(pools::getObject);
    }

    LockRules in(Tx tx) {
        return tx.part(Part.class, Part::new).rules;
    }

    /** A command whose keys are loaded along with those of the rest of its group. */
    <T extends @Nullable Object> Command<T> command(Collection<String> keys, Function<LockRules, T> rule) {
        return Command.of(tx -> in(tx).announce(keys), tx -> rule.apply(in(tx)));
    }

    /** When this replica's waiters on those keys should look, found without a write. */
    List<Turns.Call> callsFor(Sql sql, Collection<String> keys, long now) {
        Turns.Context looking = new Turns.Context() {
            @Override
            public long nextNumber() {
                throw new IllegalStateException("A look grants nothing");
            }

            @Override
            public @Nullable Ask askOf(long seat) {
                return seats.askOf(seat);
            }

            @Override
            public ItemWaits items() {
                throw new IllegalStateException("A look offers nothing");
            }
        };
        return new Turns(new WorkingCopy(new LockRows(sql)), looking, now).callsFor(keys);
    }

    @Override
    public void rosterChanged(Tx tx, Roster roster) {
        lapseTheDead(tx);
    }

    void lapseTheDead(Tx tx) {
        in(tx).lapse(new LockRows(tx).placesOfTheDead());
    }

    private final class Part implements Tx.Part, Turns.Context {
        private final Tx tx;
        private final LockRows rows;
        private final WorkingCopy copy;
        private final LockRules rules;

        Part(Tx tx) {
            this.tx = tx;
            rows = new LockRows(tx);
            copy = new WorkingCopy(rows);
            rules = new LockRules(copy, this, tx.now());
        }

        @Override
        public long nextNumber() {
            return tx.nextNumber();
        }

        @Override
        public @Nullable Ask askOf(long seat) {
            return seats.askOf(seat);
        }

        @Override
        public ItemWaits items() {
            return pools.obtain().in(tx);
        }

        @Override
        public void flush() {
            List<Turns.Call> calls = rules.turns.calls();
            rows.save(copy);
            rules.turns.handOffs().keySet().forEach(seat -> seats.callHere(seat, tx.now() + DOUBT_MICROS));
            tx.afterCommit(() -> {
                rules.turns.handOffs().forEach(seats::settle);
                calls.forEach(seats::call);
                metrics.ended(rules.turns.released(), rules.turns.expired(), tx.now());
            });
        }
    }
}
