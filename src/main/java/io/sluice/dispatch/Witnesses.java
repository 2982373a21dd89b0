package io.sluice.dispatch;

import static io.sluice.store.Bulk.params;

import io.sluice.function.Call;
import io.sluice.function.run.Inquiry;
import io.sluice.json.Json;
import io.sluice.queue.BatchId;
import io.sluice.queue.BatchRow;
import io.sluice.queue.BatchState;
import io.sluice.queue.ItemIds;
import io.sluice.queue.ItemValues;
import io.sluice.queue.Nullables;
import io.sluice.queue.ReadyItem;
import io.sluice.queue.Stage;
import io.sluice.store.Bulk;
import io.sluice.store.Tx;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds items that have succeeded, for control questions. Only one that went to the same recipient as the item in doubt
 * will do. Succeeded items have no index, so each search is bounded.
 */
final class Witnesses {
    private static final int ROWS_SEARCHED = 2_000;
    private static final int MOST = 100;
    private static final Bulk SUCCEEDED = new Bulk("""
            SELECT position, %s FROM items WHERE id >= ?number AND id < ?number AND stage + 0 = 3 AND sent_to = ?text
            ORDER BY id DESC LIMIT ?number""".formatted(ItemValues.VALUE));

    /** Only batches with the same function count, so that no caller's items go to another caller's backend. */
    private static final Bulk NEWEST_BATCHES = new Bulk("""
            SELECT number, salt, next_position, largest_item FROM (
                SELECT number, salt, next_position, largest_item, succeeded, function FROM batches
                WHERE pool = ?text AND state = ?text ORDER BY number + 0 DESC LIMIT 50) newest
            WHERE succeeded > 0 AND function IS NOT DISTINCT FROM ?bytes ORDER BY number DESC LIMIT 1""");

    private final Tx tx;
    private final Map<Map.Entry<BatchRow, String>, List<Witness>> found = new HashMap<>();

    /** The rows of a batch before {@code end} are searched. */
    private record Place(BatchId batch, int end, int largestItem) {}

    private record Witness(Call call, List<String> askedBy) {}

    Witnesses(Tx tx) {
        this.tx = tx;
    }

    /** It takes turns among a few, since the backend may have forgotten one. Null if there is none. */
    @Nullable
    Call find(BatchRow batch, Inquiry inquiry, ReadyItem item, Doubt doubt) {
        List<String> askedBy = inquiry.askedBy(item.item());
        List<Witness> fitting = found
                .computeIfAbsent(
                        Map.entry(batch, doubt.sentTo()),
                        _ -> witnesses(inquiry, search(batch, doubt.sentTo(), ItemIds.position(item.id()))))
                .stream()
                .filter(witness -> askedBy != null && InquiryRules.vouchesFor(witness.askedBy(), askedBy))
                .toList();
        return fitting.isEmpty()
                ? null
                : fitting.get(doubt.inquiries() % fitting.size()).call();
    }

    private static List<Witness> witnesses(Inquiry inquiry, List<Call> succeeded) {
        List<Witness> witnesses = new ArrayList<>();
        for (Call call : succeeded) {
            List<String> askedBy = inquiry.askedBy(call.item());
            if (askedBy != null) {
                witnesses.add(new Witness(call, askedBy));
            }
        }
        return witnesses;
    }

    private List<Call> search(BatchRow batch, String sentTo, int near) {
        List<Call> own = batch.count(Stage.SUCCEEDED) == 0
                ? List.of()
                : firstFound(
                        sentTo,
                        Stream.of(near + ROWS_SEARCHED / 2, batch.cursor().nextPosition(), ROWS_SEARCHED)
                                .map(end -> new Place(
                                        batch.spec.id(), Math.min(end, batch.spec.total()), batch.largestItem()))
                                .toList());
        if (!own.isEmpty()) {
            return own;
        }
        List<Place> others = tx.listEach(
                NEWEST_BATCHES,
                List.of(BatchState.values()),
                state -> params(batch.spec.pool(), state.name(), Nullables.bytes(batch.spec.function())),
                row -> new Place(new BatchId(row.number(), row.number()), row.integer(), row.integer()));
        others.sort(Comparator.comparingLong(place -> -place.batch().number()));
        return firstFound(sentTo, others);
    }

    private List<Call> firstFound(String sentTo, List<Place> places) {
        for (Place place : places) {
            long number = place.batch().number();
            int most = Math.clamp(StepRequest.MOST_BYTES / (place.largestItem() + 1), 1, MOST);
            List<Call> calls = tx.listEach(
                    SUCCEEDED,
                    List.of(place),
                    _ -> params(
                            ItemIds.of(number, Math.max(0, place.end() - ROWS_SEARCHED)),
                            ItemIds.of(number, place.end()),
                            sentTo,
                            most),
                    row -> new Call(place.batch().toString(), row.integer(), 1, new Json(row.bytes()), null));
            if (!calls.isEmpty()) {
                return calls;
            }
        }
        return List.of();
    }
}
