package io.sluice.pool;

import io.sluice.store.Tx;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;

/** Gives each transaction its {@link Ledger}, and spreads its {@link News} after the commit. */
@Component
final class Ledgers {
    private final EndListener endListener;
    private final List<Consumer<News>> readers = new CopyOnWriteArrayList<>();

    Ledgers(ObjectProvider<EndListener> endListeners) {
        List<EndListener> listeners = endListeners.stream().toList();
        endListener = (tx, batch, url) -> listeners.forEach(listener -> listener.batchEnded(tx, batch, url));
    }

    /** The reader runs on the store's writer, so it must not block. */
    void subscribe(Consumer<News> reader) {
        readers.add(reader);
    }

    Ledger of(Tx tx) {
        return tx.part(Ledger.class, this::open);
    }

    private Ledger open(Tx tx) {
        News news = new News(tx, endListener);
        readers.forEach(reader -> tx.afterCommit(() -> reader.accept(news)));
        return new Ledger(tx, news);
    }
}
