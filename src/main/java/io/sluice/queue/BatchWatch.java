package io.sluice.queue;

import io.sluice.store.Chores;
import io.sluice.store.Signals;
import io.sluice.store.Store;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Tells waiting requests when a batch starts, pauses or ends, on whichever replica that happened. */
@Component
public final class BatchWatch {
    private static final String TOPIC = "batch";
    private static final int MOST_REMEMBERED = 2_000;

    private final Store store;
    private final Signals signals;
    private final Chores chores;

    private final Map<Long, Set<Watcher>> watchers = new ConcurrentHashMap<>();
    private final Set<Long> toReread = ConcurrentHashMap.newKeySet();

    /** The current state of batches that were just submitted here, so that the submitter's wait needs no read. */
    private final Map<Long, Batch> justSubmitted = new ConcurrentHashMap<>();

    private record Watcher(String id, Predicate<Batch> condition, CompletableFuture<Batch> future) {}

    BatchWatch(Store store, QueueStore queues, Signals signals, Chores chores) {
        this.store = store;
        this.signals = signals;
        this.chores = chores;
        queues.subscribe(this::onCommit);
        if (store.isShared()) {
            signals.subscribe(TOPIC, this::onSignal, Duration.ofSeconds(1), this::poll);
        }
    }

    void submitted(long number, Batch batch) {
        if (justSubmitted.size() >= MOST_REMEMBERED) {
            justSubmitted.clear();
        }
        justSubmitted.put(number, batch);
    }

    void forget(long number) {
        justSubmitted.remove(number);
    }

    public CompletableFuture<Batch> when(BatchId id, Predicate<Batch> condition, boolean bySubmitter) {
        Watcher watcher = new Watcher(id.toString(), condition, new CompletableFuture<>());
        watchers.compute(id.number(), (_, others) -> {
            Set<Watcher> all = others == null ? ConcurrentHashMap.newKeySet(1) : others;
            all.add(watcher);
            return all;
        });
        var _ = watcher.future()
                .whenComplete((_, _) -> watchers.computeIfPresent(id.number(), (_, all) -> {
                    all.remove(watcher);
                    return all.isEmpty() ? null : all;
                }));
        // The state is checked only after the watcher is added, so that no change can be missed in between.
        Batch known = bySubmitter ? justSubmitted.remove(id.number()) : null;
        try {
            if (known == null) {
                reread(List.of(id.number()));
            } else {
                tell(id.number(), known);
            }
        } catch (RuntimeException e) {
            watcher.future().completeExceptionally(e);
        }
        return watcher.future();
    }

    private void onCommit(CommittedChanges changes) {
        for (BatchRow batch : changes.milestones) {
            PoolRow pool = changes.pools.get(batch.spec.pool());
            Batch view = batch.state() == null || pool == null ? null : batch.view(pool.settings.limit());
            justSubmitted.computeIfPresent(batch.number(), (_, _) -> view);
            tell(batch.number(), view);
            signals.send(TOPIC, Long.toString(batch.number()));
        }
    }

    private void onSignal(String subject) {
        long number = Long.parseLong(subject);
        forget(number);
        if (watchers.containsKey(number) && toReread.add(number)) {
            Thread.startVirtualThread(this::rereadPending);
        }
    }

    private void poll() {
        toReread.addAll(watchers.keySet());
        rereadPending();
    }

    private void rereadPending() {
        chores.run("reread the watched batches", () -> {
            List<Long> numbers = toReread.stream().limit(1_000).toList();
            numbers.forEach(toReread::remove);
            if (!numbers.isEmpty()) {
                reread(numbers);
            }
            return !toReread.isEmpty();
        });
    }

    private void reread(Collection<Long> numbers) {
        Set<Long> missing = new HashSet<>(numbers);
        for (Batch batch : store.read(sql -> BatchLists.numbered(sql, numbers))) {
            long number = BatchId.parse(batch.id()).number();
            missing.remove(number);
            tell(number, batch);
        }
        missing.forEach(number -> tell(number, null));
    }

    private void tell(long number, @Nullable Batch batch) {
        for (Watcher watcher : watchers.getOrDefault(number, Set.of())) {
            if (batch == null || !batch.id().equals(watcher.id())) {
                watcher.future().completeExceptionally(BatchId.notFound());
            } else if (watcher.condition().test(batch)) {
                watcher.future().complete(batch);
            }
        }
    }
}
