package io.sluice.batch.callback;

import io.sluice.common.Backoff;
import io.sluice.common.Origin;
import io.sluice.common.Phased;
import io.sluice.function.Outcome;
import io.sluice.queue.Batch;
import io.sluice.queue.EndListener;
import io.sluice.store.Chores;
import io.sluice.store.Micros;
import io.sluice.store.Store;
import io.sluice.store.StoreUnavailableException;
import io.sluice.store.Tx;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/**
 * Delivers callbacks and notifications at least once. Each origin that is owed some has a worker thread, which sends
 * a few at a time. Workers take turns if there are many, so a dead receiver delays only its own callbacks.
 */
@Component
final class Callbacks extends Phased implements EndListener {
    private static final Logger log = LoggerFactory.getLogger(Callbacks.class);
    private static final int CALLS_AT_ONCE = 8;
    private static final int ORIGINS_AT_ONCE = 32;
    private static final Duration CLAIM_FOR = CallbackSender.TIMEOUT.plusSeconds(5);
    private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(1), 2, Duration.ofMinutes(10));
    private static final Duration GIVE_UP = Duration.ofDays(3);
    private static final Duration GATHER_FOR = Duration.ofMillis(2);
    private static final Duration GRACE = Duration.ofSeconds(2);

    /** How often the store is asked for callbacks that another replica left behind. */
    private static final Duration POLL = Duration.ofSeconds(5);

    private final Store store;
    private final Chores chores;
    private final CallbackSender sender;
    private final JsonMapper json;
    private final Semaphore turns = new Semaphore(ORIGINS_AT_ONCE, true);
    private final AtomicLong nextPoll = new AtomicLong();

    private final Map<String, Worker> workers = new ConcurrentHashMap<>();

    Callbacks(Store store, Chores chores, CallbackSender sender, JsonMapper json) {
        super(BACKGROUND);
        this.store = store;
        this.chores = chores;
        this.sender = sender;
        this.json = json;
    }

    @Override
    public void batchEnded(Tx tx, Batch batch, String callbackUrl) {
        String origin = Origin.of(URI.create(callbackUrl)).toString();
        add(tx, origin, callbackUrl, batch.id(), json.writeValueAsBytes(batch));
    }

    void add(Tx tx, String origin, String url, String subject, byte[] body) {
        Outbox.add(tx, origin, url, subject, body);
        tx.afterCommit(() -> wake(origin));
    }

    @Scheduled(fixedRate = 250)
    void poll() {
        long now = store.now();
        if (running && now >= nextPoll.get()) {
            chores.run("look for callbacks", () -> {
                nextPoll.set(now + Micros.of(POLL));
                for (Outbox.Receiver receiver : store.read(Outbox::receivers)) {
                    if (receiver.dueAt() <= now) {
                        wake(receiver.origin());
                        // The query gives only the earliest due time, so poll again soon to learn the later ones.
                        pollAt(now + Micros.of(BACKOFF.first()));
                    } else {
                        pollAt(receiver.dueAt());
                    }
                }
                return false;
            });
        }
    }

    private void pollAt(long time) {
        nextPoll.accumulateAndGet(time, Math::min);
    }

    private void wake(String origin) {
        if (running && sender.canSendTo(origin)) {
            workers.compute(origin, (_, present) -> {
                Worker worker = present == null ? new Worker(origin) : present;
                worker.news.release();
                if (present == null) {
                    Thread.ofVirtual().name("callbacks").start(worker);
                }
                return worker;
            });
        }
    }

    /** Sends one origin's callbacks. Other threads only bring it news. */
    private final class Worker implements Runnable {
        private final String origin;

        /** Released when a callback may have fallen due, and when a call has ended. */
        private final Semaphore news = new Semaphore(0);

        private final BlockingQueue<Consumer<Tx>> results = new LinkedBlockingQueue<>();
        private int underWay;

        Worker(String origin) {
            this.origin = origin;
        }

        @Override
        public void run() {
            do {
                turns.acquireUninterruptibly();
                try {
                    takeTurn();
                } finally {
                    turns.release();
                }
            } while (workers.computeIfPresent(origin, (_, _) -> news.availablePermits() > 0 ? this : null) != null);
        }

        /** Starts a call as each ends. Once another origin waits for a turn, it only finishes those under way. */
        private void takeTurn() {
            boolean cutShort = false;
            do {
                news.acquireUninterruptibly();
                List<Consumer<Tx>> ended = gatherResults();
                cutShort |= underWay > 0 && turns.hasQueuedThreads();
                underWay -= ended.size();
                int room = running && !cutShort ? CALLS_AT_ONCE - underWay : 0;
                if (room > 0 || !ended.isEmpty()) {
                    recordAndClaim(ended, room).forEach(this::start);
                }
            } while (underWay > 0);
            if (cutShort) {
                news.release();
            }
        }

        /** Waits a moment for the other calls under way, so that quick ones share a commit. */
        private List<Consumer<Tx>> gatherResults() {
            List<Consumer<Tx>> ended = new ArrayList<>();
            long deadline = System.nanoTime() + GATHER_FOR.toNanos();
            do {
                news.drainPermits();
                results.drainTo(ended);
            } while (!ended.isEmpty() && ended.size() < underWay && awaitNews(deadline));
            return ended;
        }

        private boolean awaitNews(long deadline) {
            try {
                long left = deadline - System.nanoTime();
                return left > 0 && news.tryAcquire(left, TimeUnit.NANOSECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
        }

        /** If this fails, the callbacks fall due again when their claims expire. */
        private List<Outbox.Callback> recordAndClaim(List<Consumer<Tx>> ended, int most) {
            try {
                return store.write(tx -> {
                    ended.forEach(result -> result.accept(tx));
                    return most == 0 ? List.of() : Outbox.claim(tx, origin, most, CLAIM_FOR);
                });
            } catch (StoreUnavailableException e) {
                log.debug("Callbacks to {} wait for the store: {}", origin, e.detail());
            } catch (RuntimeException e) {
                log.error("Callbacks to {} failed, and will be tried again", origin, e);
            }
            return List.of();
        }

        private void start(Outbox.Callback callback) {
            underWay++;
            Thread.startVirtualThread(() -> {
                Consumer<Tx> result = _ -> {};
                try {
                    result = attempt(origin, callback);
                } catch (RuntimeException e) {
                    log.error("A callback to {} failed, and will be tried again", origin, e);
                } finally {
                    results.add(result);
                    news.release();
                }
            });
        }
    }

    /** Sends it once, and returns the write that records how that went. */
    private Consumer<Tx> attempt(String origin, Outbox.Callback callback) {
        Outcome outcome = sender.send(origin, callback, Micros.toInstant(store.now()));
        boolean delivered = outcome instanceof Outcome.Succeeded;
        // In Standard Webhooks, 410 is how a receiver says that it wants no more.
        boolean gone = Objects.equals(outcome.reply().status(), HttpStatus.GONE.value());
        boolean hopeless = gone || store.now() - callback.createdAt() > Micros.of(GIVE_UP);
        if (!delivered && (hopeless || callback.attempt() == 1)) {
            logFailure(origin, callback, outcome, hopeless ? "is given up" : "will be tried again");
        }
        if (delivered || hopeless) {
            return tx -> Outbox.remove(tx, callback);
        }
        long dueAt = store.now() + delay(callback.attempt(), outcome);
        return tx -> {
            Outbox.postpone(tx, callback, dueAt);
            tx.afterCommit(() -> pollAt(dueAt));
        };
    }

    /** Of a callback's URL only the origin is logged, as the rest may hold a secret. Of the hook's, nothing is. */
    private static void logFailure(String origin, Outbox.Callback callback, Outcome outcome, String fate) {
        if (origin.equals(Outbox.HOOK)) {
            Integer status = outcome.reply().status();
            String cause = status != null
                    ? "it answered " + status
                    : outcome instanceof Outcome.NeverSent ? "it could not be reached" : "it did not answer";
            log.warn("A notification to {} failed, and {}: {}", origin, fate, cause);
        } else {
            log.warn(
                    "The callback of batch {} to {} failed, and {}: {}",
                    callback.subject(),
                    origin,
                    fate,
                    outcome.error());
        }
    }

    private static long delay(int attempt, Outcome outcome) {
        long doubled = Micros.of(BACKOFF.after(attempt));
        long asked = outcome instanceof Outcome.NotApplied later ? Micros.of(later.retryAfter()) : 0;
        long jittered = ThreadLocalRandom.current().nextLong(doubled / 2, doubled);
        return Math.min(Math.max(jittered, asked), Micros.of(BACKOFF.longest()));
    }

    /** Calls under way get a moment to finish. One that does not is sent again once its claim has expired. */
    @Override
    public void stop() {
        running = false;
        try {
            if (turns.tryAcquire(ORIGINS_AT_ONCE, GRACE.toNanos(), TimeUnit.NANOSECONDS)) {
                turns.release(ORIGINS_AT_ONCE);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
