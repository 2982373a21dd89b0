package io.sluice.queue;

import io.sluice.common.Problem;
import io.sluice.store.Command;
import io.sluice.store.Replicas;
import io.sluice.store.Store;
import io.sluice.store.Tx;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;

/** Runs writes on the queue, and tells subscribers after each commit what has changed. */
@Component
public final class QueueStore {
    private final Store store;
    private final Replicas replicas;
    private final List<EndListener> endListeners;
    private final List<Consumer<CommittedChanges>> subscribers = new CopyOnWriteArrayList<>();
    private final List<BiConsumer<Tx, Event>> eventListeners = new CopyOnWriteArrayList<>();

    QueueStore(Store store, Replicas replicas, ObjectProvider<EndListener> endListeners) {
        this.store = store;
        this.replicas = replicas;
        this.endListeners = endListeners.stream().toList();
    }

    /** The subscriber runs on the store's writer, so it must not block. */
    public void subscribe(Consumer<CommittedChanges> subscriber) {
        subscribers.add(subscriber);
    }

    /** The listener is told inside the transaction, so what it writes commits with the event or not at all. */
    public void listen(BiConsumer<Tx, Event> listener) {
        eventListeners.add(listener);
    }

    public QueueTx of(Tx tx) {
        return tx.part(QueueTx.class, this::open);
    }

    private QueueTx open(Tx tx) {
        CommittedChanges changes = new CommittedChanges(tx, endListeners, eventListeners);
        subscribers.forEach(subscriber -> tx.afterCommit(() -> subscriber.accept(changes)));
        return new QueueTx(tx, changes, store.isShared(), pool -> replicas.isSelf(pool.runner()));
    }

    /** Runs a write, which may refuse by throwing a {@link Problem}. */
    public <T extends @Nullable Object> T write(Function<QueueTx, T> write) {
        return store.write(command(_ -> {}, write)).get();
    }

    /** As {@link #write}, for one slice of some long work. */
    public <T extends @Nullable Object> T writeSlice(Function<QueueTx, T> write) {
        return store.writeSlice(command(_ -> {}, write)).get();
    }

    /**
     * An exception would roll back all the commands of its transaction. So a refusal that comes before any change is
     * returned, to be thrown on the caller's thread.
     */
    <T extends @Nullable Object> Command<Supplier<T>> command(Consumer<QueueTx> announce, Function<QueueTx, T> write) {
        return Command.of(tx -> announce.accept(of(tx)), tx -> {
            QueueTx queue = of(tx);
            int changesBefore = queue.changeCount();
            try {
                T result = write.apply(queue);
                return () -> result;
            } catch (Problem refusal) {
                if (queue.changeCount() != changesBefore) {
                    throw refusal;
                }
                return () -> {
                    throw refusal;
                };
            }
        });
    }
}
