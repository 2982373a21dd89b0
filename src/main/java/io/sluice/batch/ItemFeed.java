package io.sluice.batch;

import io.sluice.common.Caller;
import io.sluice.common.ErrorCode;
import io.sluice.common.LongWork;
import io.sluice.common.Page;
import io.sluice.queue.Item;
import io.sluice.queue.ItemState;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Reads pages of items. A page stays in the heap until its client has read it, so their total size is limited. */
@Component
final class ItemFeed {
    private static final int ALL_PAGES_BYTES = 48 << 20;
    private static final int LARGEST_PAGE_BYTES = 4 << 20;

    private static final int EXPORT_PAGE = 1_000;

    private final BatchService batches;
    private final HeapPermits heap = new HeapPermits(
            ALL_PAGES_BYTES,
            Duration.ofSeconds(30),
            ErrorCode.TOO_MANY_EXPORTS,
            "Too many clients are reading large pages or exports of items. Try again shortly.");

    interface Sink<T> {
        void write(Page<T> page) throws IOException;
    }

    /** Which of a batch's items a caller asks for. No states means all. */
    record Selection(
            String batch, Set<ItemState> states, @Nullable TextSearch search, Caller caller) {}

    ItemFeed(BatchService batches) {
        this.batches = batches;
    }

    void one(Selection items, @Nullable String after, int limit, Sink<Item> sink) throws IOException {
        one(() -> read(items, after, limit), Item::bytes, sink);
    }

    <T> void one(Supplier<Page<T>> read, ToIntFunction<T> bytes, Sink<T> sink) throws IOException {
        heap.take(LARGEST_PAGE_BYTES);
        LongWork.run(() -> feed(read, bytes, sink));
    }

    /** Feeds every page that has items, and the last one. Call it as {@link LongWork}. */
    void all(Selection items, Sink<Item> sink) throws IOException {
        Sink<Item> unlessEmpty = page -> {
            if (!page.entries().isEmpty() || page.next() == null) {
                sink.write(page);
            }
        };
        heap.take(LARGEST_PAGE_BYTES);
        String next = feed(() -> read(items, null, EXPORT_PAGE), Item::bytes, unlessEmpty);
        while (next != null) {
            heap.takeAgain(LARGEST_PAGE_BYTES);
            String after = next;
            next = feed(() -> read(items, after, EXPORT_PAGE), Item::bytes, unlessEmpty);
        }
    }

    private Page<Item> read(Selection items, @Nullable String after, int limit) {
        TextSearch.Pages all = (cursor, most) -> batches.items(items.batch(), items.states(), cursor, most);
        Page<Item> page = items.search() == null
                ? all.after(after, limit)
                : items.search().page(all, after, limit);
        return new Page<>(
                page.entries().stream()
                        .map(item -> item.shownTo(items.caller()))
                        .toList(),
                page.next());
    }

    /** Gives back the permits that the caller took for the page, and returns the cursor of the next page. */
    private <T> @Nullable String feed(Supplier<Page<T>> read, ToIntFunction<T> bytes, Sink<T> sink) throws IOException {
        int held = LARGEST_PAGE_BYTES;
        try {
            Page<T> page = read.get();
            // Doubled, since writing the page copies it.
            int needed =
                    Math.min(held, 2 * page.entries().stream().mapToInt(bytes).sum());
            heap.giveBack(held - needed);
            held = needed;
            sink.write(page);
            return page.next();
        } finally {
            heap.giveBack(held);
        }
    }
}
