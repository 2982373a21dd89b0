package io.sluice.queue;

import static io.sluice.store.Bulk.params;

import io.sluice.common.EnumNames;
import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.common.Text;
import io.sluice.store.Bulk;
import io.sluice.store.Sql;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the sender of a request saw when they decided on it. It is checked in the same commit as the change, which is
 * refused if that is out of date.
 *
 * @param revision the batch's. While it stands, no item has left the state in which it ended.
 */
public record Precondition(@Nullable Long revision, List<Seen> items) {
    public static final Precondition NONE = new Precondition(null, List.of());

    /** All of them are read in one write, which must stay short. */
    public static final int MOST_ITEMS = SliceSize.ROWS;

    private static final Bulk LOAD = Bulk.byNumber("position, stage, attempts", "items", "id");

    /** The state alone would not do: an item that was sent again meanwhile may be unknown again, after another call. */
    public record Seen(int index, ItemState state, int attempts) {}

    /** The request itself has changed the items before position {@code from}, and with them the revision. */
    public void require(Sql sql, BatchRow batch, int from) {
        if (from == 0 && revision != null && revision != batch.revision) {
            throw outdated("Items of this batch have been retried or resolved meanwhile.", from);
        }
        List<Seen> toCome = items.stream().filter(item -> item.index() >= from).toList();
        if (toCome.isEmpty()) {
            return;
        }
        Map<Integer, Seen> stored = sql
                .listEach(
                        LOAD,
                        toCome,
                        item -> params(batch.itemId(item.index())),
                        row -> new Seen(
                                row.integer(), Stage.of(row.integer()).shown(batch.isCancelled()), row.integer()))
                .stream()
                .collect(Collectors.toMap(Seen::index, Function.identity()));
        for (Seen seen : toCome) {
            Seen now = stored.get(seen.index());
            if (now == null) {
                // Its batch has just been deleted.
                throw BatchId.notFound();
            } else if (!now.equals(seen)) {
                throw outdated(describe(now), from).with("index", now.index());
            }
        }
    }

    private static String describe(Seen now) {
        return "Item %d has changed meanwhile. It is now %s, after %s."
                .formatted(now.index(), EnumNames.of(now.state()), Text.count(now.attempts(), "attempt"));
    }

    private static Problem outdated(String cause, int from) {
        return new Problem(ErrorCode.NOT_AS_EXPECTED, cause + " " + SlicedChange.howFar(from) + " Look at it again.");
    }
}
