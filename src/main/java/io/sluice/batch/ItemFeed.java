package io.sluice.batch;

import io.sluice.common.ErrorCode;
import io.sluice.common.LongWork;
import io.sluice.common.Page;
import io.sluice.queue.Item;
import io.sluice.queue.ItemState;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Reads pages of items. A page stays in the heap until its client has read it, so their total size is limited. */
@Component
final class ItemFeed {
    private static final int ALL_PAGES_BYTES = 48 << 20;
    private static final int LARGEST_PAGE_BYTES = 4 << 20;
    private static final int ITEM_OVERHEAD_BYTES = 512;
    private static final int EXPORT_PAGE = 1_000;

    private final BatchService batches;
    private final HeapPermits heap = new HeapPermits(
            ALL_PAGES_BYTES,
            Duration.ofSeconds(30),
            ErrorCode.TOO_MANY_EXPORTS,
            "Too many clients are reading large pages or exports of items. Try again shortly.");

    interface Sink {
        void write(Page<Item> page) throws IOException;
    }

    ItemFeed(BatchService batches) {
        this.batches = batches;
    }

    void one(String id, Set<ItemState> states, @Nullable String after, int limit, Sink sink) throws IOException {
        heap.take(LARGEST_PAGE_BYTES);
        LongWork.run(() -> feed(id, states, after, limit, sink));
    }

    /** Feeds every page that has items, and the last one. Call it as {@link LongWork}. */
    void all(String id, Set<ItemState> states, Sink sink) throws IOException {
        Sink unlessEmpty = page -> {
            if (!page.entries().isEmpty() || page.next() == null) {
                sink.write(page);
            }
        };
        heap.take(LARGEST_PAGE_BYTES);
        String next = feed(id, states, null, EXPORT_PAGE, unlessEmpty);
        while (next != null) {
            heap.takeAgain(LARGEST_PAGE_BYTES);
            next = feed(id, states, next, EXPORT_PAGE, unlessEmpty);
        }
    }

    /** Gives back the permits that the caller took for the page, and returns the cursor of the next page. */
    private @Nullable String feed(String id, Set<ItemState> states, @Nullable String after, int limit, Sink sink)
            throws IOException {
        int held = LARGEST_PAGE_BYTES;
        try {
            Page<Item> page = batches.items(id, states, after, limit);
            // Doubled, since writing the page copies it.
            int needed = Math.min(
                    held, 2 * page.entries().stream().mapToInt(ItemFeed::bytes).sum());
            heap.giveBack(held - needed);
            held = needed;
            sink.write(page);
            return page.next();
        } finally {
            heap.giveBack(held);
        }
    }

    private static int bytes(Item item) {
        return ITEM_OVERHEAD_BYTES
                + item.item().bytes().length
                + (item.output() == null ? 0 : item.output().bytes().length);
    }
}
