package io.sluice.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Hints to the other replicas that something they wait for has changed. A hint can be lost, and behind a connection
 * pooler all are, so whoever subscribes also polls slowly.
 *
 * <p>Hints go in a transaction of their own, many at once: a commit that notifies cannot share its sync with others.
 */
@Component
public final class Signals implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Signals.class);
    private static final Bulk NOTIFY = new Bulk("SELECT pg_notify('sluice', ?text)");
    private static final int MOST_UNSENT = 10_000;
    private static final Duration RECONNECT_DELAY = Duration.ofSeconds(1);

    private final String sender = UUID.randomUUID().toString();
    private final Map<String, Consumer<String>> subscribers = new ConcurrentHashMap<>();
    private final Set<String> unsent = ConcurrentHashMap.newKeySet();
    private final Semaphore wake = new Semaphore(0);
    private final List<Thread> threads = new ArrayList<>();
    private volatile boolean alone = true;
    private volatile boolean closed;

    Signals(Engine engine, Store store) {
        if (engine instanceof Postgres postgres && postgres.keepsSessions()) {
            threads.add(Thread.ofVirtual().name("signals-out").start(() -> keepGoing(() -> sendAll(store))));
            threads.add(Thread.ofVirtual().name("signals-in").start(() -> keepGoing(() -> listen(postgres))));
        }
    }

    /** One subscriber a topic. It is given the subject, and must not block. */
    public void subscribe(String topic, Consumer<String> subscriber) {
        subscribers.put(topic, subscriber);
    }

    /** Never blocks. Call it after the commit that it tells of. This replica's own subscriber is not told. */
    public void send(String topic, String subject) {
        if (!alone && !threads.isEmpty() && unsent.size() < MOST_UNSENT && unsent.add(topic + " " + subject)) {
            wake.release();
        }
    }

    void setAlone(boolean alone) {
        this.alone = alone;
    }

    private void sendAll(Store store) throws InterruptedException {
        wake.acquire();
        wake.drainPermits();
        List<String> hints = List.copyOf(unsent);
        hints.forEach(unsent::remove);
        store.read(sql -> sql.listEach(NOTIFY, hints, hint -> Bulk.params(sender + " " + hint), _ -> true));
    }

    private void listen(Postgres postgres) throws SQLException {
        try (Connection connection = postgres.connect();
                Statement statement = connection.createStatement()) {
            while (!closed) {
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
        }
    }

    private void deliver(String[] senderTopicSubject) {
        if (senderTopicSubject.length == 3 && !senderTopicSubject[0].equals(sender)) {
            subscribers.getOrDefault(senderTopicSubject[1], _ -> {}).accept(senderTopicSubject[2]);
        }
    }

    private interface Work {
        void run() throws SQLException, InterruptedException;
    }

    private void keepGoing(Work work) {
        try {
            while (!closed) {
                try {
                    work.run();
                } catch (SQLException | RuntimeException e) {
                    log.debug("Signals are interrupted; polling stands in", e);
                    Thread.sleep(RECONNECT_DELAY);
                }
            }
        } catch (InterruptedException stopping) {
            // Only close() interrupts.
        }
    }

    @Override
    public void close() throws InterruptedException {
        closed = true;
        wake.release();
        for (Thread thread : threads) {
            // The sender gets a moment for its last hints.
            thread.join(Duration.ofMillis(50));
            thread.interrupt();
        }
    }
}
