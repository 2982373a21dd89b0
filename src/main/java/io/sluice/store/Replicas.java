package io.sluice.store;

import io.sluice.common.Phased;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;

/**
 * Keeps this process in the {@link Roster}, and dead ones out of it. A replica counts as dead only once its row is
 * deleted, so a heartbeat that finds the row knows that nothing was taken over, however late it comes.
 */
@Component
public final class Replicas extends Phased {
    private static final Logger log = LoggerFactory.getLogger(Replicas.class);
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);
    private static final Duration MEMBERSHIP = Duration.ofMillis(3_500);

    /** After a database outage all memberships have run out, so nobody is evicted until this long after it ends. */
    private static final Duration GRACE_AFTER_OUTAGE = Duration.ofSeconds(10);

    private static final Duration FOREVER = Duration.ofDays(36_500);
    private static final String TOPIC = "replicas";

    /** Does not pass the gate, so that a replica that froze while holding it cannot stop the others' heartbeats. */
    private static final String BEAT = """
            WITH beat AS (UPDATE replicas SET expires_at = store_clock() + ? WHERE id = ? RETURNING id)
            SELECT id, expires_at, store_clock(), EXISTS (SELECT FROM beat) FROM replicas ORDER BY id""";

    private final Store store;
    private final Engine engine;
    private final Signals signals;
    private final ObjectProvider<Roster.Listener> listeners;
    private final ScheduledExecutorService heartbeats = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("store-heartbeat").daemon().factory());
    private final Chores chores;
    private volatile @Nullable Replica self;
    private volatile boolean oldest = true;
    private volatile boolean leaving;

    /** A new replica cannot know whether an outage has just ended, so it too waits a little before it evicts. */
    private long inContactSinceNanos =
            System.nanoTime() - GRACE_AFTER_OUTAGE.minus(MEMBERSHIP).toNanos();

    private boolean failing;

    /** Heartbeats have their own connection, so that they never wait for one from the readers' pool. */
    private @Nullable Session session;

    private record Member(long id, long expiresAt, long now, boolean renewed) {}

    Replicas(Store store, Engine engine, Signals signals, Chores chores, ObjectProvider<Roster.Listener> listeners) {
        super(JOIN_AND_LEAVE);
        this.store = store;
        this.engine = engine;
        this.signals = signals;
        this.chores = chores;
        this.listeners = listeners;
    }

    /** This process's current membership. There is one from before the web server starts. */
    public Replica self() {
        return Objects.requireNonNull(self, "This replica has not joined yet");
    }

    public boolean isSelf(long replicaId) {
        Replica replica = self;
        return replica != null && replica.id() == replicaId;
    }

    /** True on one replica, give or take a heartbeat: for chores and gauges that concern the whole store. */
    public boolean isOldest() {
        return oldest && running && self().isLive();
    }

    /** Tells the others that this replica takes on nothing more. It stays alive until it stops. */
    public void beginLeaving() {
        leaving = true;
        change(tx -> tx.update("UPDATE replicas SET leaving = TRUE WHERE id = ?", self().id()));
    }

    @Override
    public void start() {
        join();
        running = true;
        if (engine instanceof Postgres postgres) {
            signals.subscribe(TOPIC, _ -> heartbeats.execute(() -> beat(postgres)));
            var _ = heartbeats.scheduleWithFixedDelay(
                    () -> beat(postgres), 0, HEARTBEAT.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private void join() {
        Duration membership = store.isShared() ? MEMBERSHIP : FOREVER;
        long asked = System.nanoTime();
        long id = change(tx -> {
            // The embedded store has one process, so any other replica in it is dead.
            if (!store.isShared()) {
                tx.update("DELETE FROM replicas");
            }
            long number = tx.nextNumber();
            tx.update("INSERT INTO replicas VALUES (?, ?, ?)", number, tx.now() + Micros.of(membership), leaving);
            return number;
        });
        self = new Replica(id, asked + membership.toNanos());
    }

    private void beat(Postgres postgres) {
        if (!running) {
            return;
        }
        try {
            Replica replica = self();
            long asked = System.nanoTime();
            List<Member> all = renew(postgres, replica);
            failing = false;
            if (!replica.isLive()) {
                inContactSinceNanos = System.nanoTime();
            }
            if (all.isEmpty() || !all.getFirst().renewed()) {
                if (running) {
                    log.warn("The other replicas took this one for dead; it joins again");
                    join();
                }
                return;
            }
            replica.extendTo(asked + MEMBERSHIP.toNanos());
            oldest = all.getFirst().id() == replica.id();
            signals.setAlone(all.size() == 1);
            if (all.stream().anyMatch(member -> member.id() != replica.id() && member.expiresAt() < member.now())) {
                evictTheDead(replica);
            }
        } catch (SQLException | RuntimeException e) {
            disconnect();
            inContactSinceNanos = System.nanoTime();
            if (!failing) {
                failing = true;
                log.warn("This replica cannot renew its membership: {}", e.getMessage());
            }
        }
    }

    private List<Member> renew(Postgres postgres, Replica replica) throws SQLException {
        if (session == null) {
            session = postgres.openWriter();
        } else {
            postgres.requireUsable(session);
        }
        return new Sql(session)
                .list(
                        BEAT,
                        row -> new Member(row.number(), row.number(), row.number(), row.flag()),
                        Micros.of(MEMBERSHIP),
                        replica.id());
    }

    private void disconnect() {
        Session.discard(session);
        session = null;
    }

    private void evictTheDead(Replica replica) {
        if (System.nanoTime() - inContactSinceNanos >= GRACE_AFTER_OUTAGE.toNanos()) {
            // On another thread, so that no heartbeat waits for the gate.
            Thread.startVirtualThread(() -> chores.runOnce("evict dead replicas", () -> {
                int evicted = change(tx ->
                        tx.update("DELETE FROM replicas WHERE expires_at < ? AND id <> ?", tx.now(), replica.id()));
                if (evicted > 0) {
                    log.warn("Took {} of the replicas for dead", evicted);
                }
            }));
        }
    }

    private <T> T change(Command<T> command) {
        return store.write(tx -> {
            T result = command.apply(tx);
            Roster roster = Roster.read(tx);
            listeners.orderedStream().forEach(listener -> listener.rosterChanged(tx, roster));
            tx.afterCommit(() -> {
                signals.setAlone(false);
                signals.send(TOPIC, "");
            });
            return result;
        });
    }

    @Override
    public void stop() {
        running = false;
        heartbeats.execute(this::disconnect);
        heartbeats.shutdown();
        try {
            change(tx -> tx.update("DELETE FROM replicas WHERE id = ?", self().id()));
        } catch (StoreUnavailableException e) {
            log.warn("Could not sign off; the other replicas will take this one for dead");
        }
    }
}
