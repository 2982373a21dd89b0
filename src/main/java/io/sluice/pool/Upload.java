package io.sluice.pool;

import io.sluice.store.Command;
import io.sluice.store.Disk;
import io.sluice.store.Micros;
import io.sluice.store.Store;
import io.sluice.store.StoreUnavailableException;
import io.sluice.store.Tx;
import io.sluice.web.Problem;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** Stores one batch in slices. It stays hidden until the last of them, so it is there whole or not at all. */
final class Upload {
    /** Large slices make an upload a third quicker, and small ones keep locks quick meanwhile. */
    private static final int LARGE_SLICE = 2_000;

    private static final int SMALL_SLICE = 300;
    private static final int SLICE_BYTES = 1 << 20;
    private static final int QUICK_ITEMS = 100;
    private static final int DEFAULT_POOL_CONCURRENCY = 10;
    private static final Duration ABANDONED_AFTER = Duration.ofMinutes(2);
    private static final SecureRandom SALTS = new SecureRandom();

    /**
     * An item whose key was seen lately is stored as waiting behind another, so that the runner never has to look at
     * it. Forgetting a key is safe: a claim checks the order anyway.
     */
    private static final int KEYS_REMEMBERED = 10_000;

    private final Store store;
    private final Disk disk;
    private final Ledgers ledgers;
    private final BatchWatch watch;
    private final NewBatch request;
    private final long salt = SALTS.nextLong();
    private final SequencedSet<String> recentKeys = new LinkedHashSet<>();

    private sealed interface Progress {}

    private record Stored(BatchId id) implements Progress {}

    private record Published(Batch batch) implements Progress {}

    private record Refused(Problem problem) implements Progress {}

    Upload(Store store, Disk disk, Ledgers ledgers, BatchWatch watch, NewBatch request) {
        this.store = store;
        this.disk = disk;
        this.ledgers = ledgers;
        this.watch = watch;
        this.request = request;
    }

    Batch run(Iterator<NewItem> items) {
        BatchId id = null;
        try {
            for (int position = 0; ; ) {
                disk.requireRoom();
                Slice slice = nextSlice(id, position, items);
                position += slice.items.size();
                switch (position <= QUICK_ITEMS && !items.hasNext() ? store.write(slice) : store.writeSlice(slice)) {
                    case Stored stored -> id = stored.id();
                    case Published published -> {
                        return published.batch();
                    }
                    case Refused refused -> throw refused.problem();
                }
            }
        } catch (RuntimeException e) {
            // When the store is away, the sweeper does this later.
            if (id != null && !(e instanceof StoreUnavailableException)) {
                BatchId abandoned = id;
                store.writeUrgently(tx -> abandon(ledgers.of(tx), abandoned));
            }
            throw e;
        }
    }

    private Slice nextSlice(@Nullable BatchId id, int position, Iterator<NewItem> source) {
        Slice slice = new Slice(id, position);
        int most = store.isInDemand() ? SMALL_SLICE : LARGE_SLICE;
        for (int bytes = 0; source.hasNext() && slice.items.size() < most && bytes < SLICE_BYTES; ) {
            NewItem item = source.next();
            slice.behindAnother.set(slice.items.size(), wasSeenLately(item.lockKey()));
            slice.items.add(item);
            bytes += item.value().bytes().length;
        }
        if (source.hasNext() == slice.isLast()) {
            throw new IllegalStateException("The items do not number " + request.total());
        }
        return slice;
    }

    private boolean wasSeenLately(@Nullable String key) {
        if (key == null) {
            return false;
        }
        boolean seen = recentKeys.contains(key);
        recentKeys.addLast(key);
        if (recentKeys.size() > KEYS_REMEMBERED) {
            recentKeys.removeFirst();
        }
        return seen;
    }

    private static @Nullable BatchRow findUploading(Ledger ledger, BatchId id) {
        BatchRow batch = ledger.findBatch(id.number());
        return batch != null
                        && batch.presence == BatchRow.Presence.UPLOADING
                        && batch.spec.id().equals(id)
                ? batch
                : null;
    }

    private static boolean abandon(Ledger ledger, BatchId id) {
        BatchRow batch = findUploading(ledger, id);
        if (batch != null) {
            ledger.change(batch, batch::delete);
        }
        return batch != null;
    }

    /** The batch that the same request made before, if it did. */
    static @Nullable Batch findRepeat(Ledger ledger, Idempotency idempotency) {
        BatchRow first = ledger.findByKey(idempotency.key());
        if (first == null) {
            return null;
        }
        idempotency.requireSameAs(String.valueOf(first.spec.fingerprint()));
        return ledger.view(first);
    }

    private final class Slice implements Command<Progress> {
        private final @Nullable BatchId id;
        private final int position;
        private final List<NewItem> items = new ArrayList<>();
        private final BitSet behindAnother = new BitSet();

        Slice(@Nullable BatchId id, int position) {
            this.id = id;
            this.position = position;
        }

        boolean isLast() {
            return position + items.size() >= request.total();
        }

        @Override
        public void announce(Tx tx) {
            ledgers.of(tx).wantPool(request.pool());
            if (request.idempotency() != null) {
                ledgers.of(tx).wantKey(request.idempotency().key());
            }
        }

        @Override
        public Progress apply(Tx tx) {
            Ledger ledger = ledgers.of(tx);
            Batch first = request.idempotency() == null ? null : findRepeat(ledger, request.idempotency());
            if (first != null) {
                if (id != null) {
                    abandon(ledger, id);
                }
                tx.afterCommit(() -> watch.forget(BatchId.parse(first.id()).number()));
                return new Published(first);
            }
            Problem refusal = Admission.refusal(ledger.pool(request.pool()), request);
            if (refusal != null) {
                return new Refused(refusal);
            }
            BatchRow batch = id == null ? create(ledger) : findUploading(ledger, id);
            if (batch == null) {
                return new Refused(new Problem(
                                HttpStatus.SERVICE_UNAVAILABLE,
                                "upload-abandoned",
                                "Storing this batch stalled, so it was discarded. Send it again.")
                        .retryAfter(Duration.ofSeconds(1)));
            }
            for (int i = 0; i < items.size(); i++) {
                ledger.addItem(batch, position + i, items.get(i), behindAnother.get(i));
            }
            if (!isLast()) {
                ledger.change(batch, () -> batch.deadline = tx.now() + Micros.of(ABANDONED_AFTER));
                return new Stored(batch.spec.id());
            }
            ledger.change(batch, () -> publish(batch, tx));
            tx.afterCommit(() -> watch.submitted(batch.number(), ledger.view(batch)));
            return new Published(ledger.view(batch));
        }
    }

    private BatchRow create(Ledger ledger) {
        Instant startAt = request.startAt();
        Idempotency idempotency = request.idempotency();
        BatchRow batch = new BatchRow(new BatchRow.Spec(
                new BatchId(ledger.nextBatchNumber(), salt),
                request.pool(),
                request.name(),
                request.total(),
                request.maxAttempts(),
                request.ordered(),
                request.pauseAfterFailures(),
                ledger.tx.now(),
                startAt == null ? null : Micros.of(startAt),
                request.callbackUrl(),
                idempotency == null ? null : idempotency.fingerprint(),
                request.function()));
        batch.stages[Stage.QUEUED.code] = request.total();
        batch.priority = request.priority();
        batch.concurrency = request.concurrency();
        if (batch.concurrency == null && request.pool().equals(PoolRow.DEFAULT)) {
            batch.concurrency = DEFAULT_POOL_CONCURRENCY;
        }
        ledger.add(batch, request.columns());
        return batch;
    }

    private void publish(BatchRow batch, Tx tx) {
        Idempotency idempotency = request.idempotency();
        Long startAt = batch.spec.startAt();
        batch.presence = BatchRow.Presence.VISIBLE;
        batch.idempotencyKey = idempotency == null ? null : idempotency.key();
        batch.turn = tx.nextNumber();
        batch.queuedAt = startAt == null ? tx.now() : Math.max(startAt, tx.now());
        batch.deadline = request.whenFull() == WhenFull.BLOCK ? tx.now() + Micros.of(request.blockFor()) : Times.NEVER;
    }
}
