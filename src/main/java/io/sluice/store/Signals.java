package io.sluice.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Tells the other replicas, by PostgreSQL's NOTIFY, that something they may be waiting for has changed. A signal can be
 * lost, and behind a connection pooler all are, so each subscriber also has a slow poll that finds the same changes.
 *
 * <p>Signals go in a transaction of their own, many at once: a commit that notifies cannot share its sync with others.
 */
@Component
public final class Signals implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Signals.class);
    private static final Bulk NOTIFY = new Bulk("SELECT pg_notify('sluice', ?text)");
    private static final int MOST_UNSENT = 10_000;

    private final Store store;
    private final Chores chores;
    private final boolean canNotify;
    private final String sender = UUID.randomUUID().toString();
    private final Map<String, Consumer<String>> subscribers = new ConcurrentHashMap<>();
    private final Set<String> unsent = ConcurrentHashMap.newKeySet();
    private volatile boolean alone = true;

    /** One thread listens and one starts the polls. Spring's scheduler would stop before the pools have drained. */
    private final ScheduledExecutorService incoming = Executors.newScheduledThreadPool(
            2, Thread.ofVirtual().name("signals-in").factory());

    /** Each task sends all that is unsent, so one task in the queue is enough and further ones are dropped. */
    private final ExecutorService outgoing = new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(1),
            Thread.ofVirtual().name("signals-out").factory(),
            new ThreadPoolExecutor.DiscardPolicy());

    Signals(Engine engine, Store store, Chores chores) {
        this.store = store;
        this.chores = chores;
        canNotify = engine instanceof Postgres postgres && postgres.keepsSessions();
        if (canNotify) {
            var _ = incoming.scheduleWithFixedDelay(() -> listen((Postgres) engine), 0, 1, TimeUnit.SECONDS);
        }
    }

    /**
     * Gives the subject of each signal on the topic to {@code subscriber}, which must not block. It also runs
     * {@code poll} now and at every interval, on a virtual thread, unless its last run is still under way.
     */
    public void subscribe(String topic, Consumer<String> subscriber, Duration interval, Runnable poll) {
        subscribe(topic, subscriber);
        Runnable chore = () -> {
            try {
                chores.runOnce("poll on the topic " + topic, poll);
            } catch (RuntimeException e) {
                log.error("The poll on the topic {} failed", topic, e);
            }
        };
        var _ = incoming.scheduleAtFixedRate(
                () -> Thread.startVirtualThread(chore), 0, interval.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** For a subscriber that has a poll of its own. It replaces the topic's earlier subscriber. */
    public void subscribe(String topic, Consumer<String> subscriber) {
        subscribers.put(topic, subscriber);
    }

    /** Never blocks. Call it after the commit that it tells of. This replica's own subscriber is not told. */
    public void send(String topic, String subject) {
        if (!alone && canNotify && unsent.size() < MOST_UNSENT && unsent.add(topic + " " + subject)) {
            outgoing.execute(this::sendUnsent);
        }
    }

    void setAlone(boolean alone) {
        this.alone = alone;
    }

    private void sendUnsent() {
        List<String> signals = List.copyOf(unsent);
        signals.forEach(unsent::remove);
        try {
            store.read(sql -> sql.listEach(NOTIFY, signals, signal -> Bulk.params(sender + " " + signal), _ -> true));
        } catch (RuntimeException e) {
            log.debug("Signals were not sent; polling stands in", e);
        }
    }

    /** Returns only when the connection is lost, or at shutdown. */
    private void listen(Postgres postgres) {
        try (Connection connection = postgres.connect();
                Statement statement = connection.createStatement()) {
            while (!incoming.isShutdown()) {
                // Repeated whenever all is quiet, which also shows a connection that has silently died.
                statement.execute("LISTEN sluice");
                PGNotification[] heard;
                do {
                    heard = connection.unwrap(PGConnection.class).getNotifications(5_000);
                    for (PGNotification notification : heard) {
                        deliver(notification.getParameter().split(" ", 3));
                    }
                } while (heard.length > 0);
            }
        } catch (SQLException | RuntimeException e) {
            log.debug("Signals are not heard; polling stands in", e);
        }
    }

    private void deliver(String[] senderTopicSubject) {
        if (senderTopicSubject.length == 3 && !senderTopicSubject[0].equals(sender)) {
            subscribers.getOrDefault(senderTopicSubject[1], _ -> {}).accept(senderTopicSubject[2]);
        }
    }

    @Override
    public void close() throws InterruptedException {
        incoming.shutdownNow();
        outgoing.shutdown();
        // The last signals get a moment to go out.
        outgoing.awaitTermination(50, TimeUnit.MILLISECONDS);
        outgoing.shutdownNow();
    }
}
