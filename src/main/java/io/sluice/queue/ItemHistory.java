package io.sluice.queue;

import io.sluice.common.Text;
import io.sluice.store.Micros;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An item's latest events. They are one column of its row, a line each and newest first, so the statement that changes
 * the item adds its event too. A plain success stores nothing, as the item's row already tells of it.
 */
public final class ItemHistory {
    /**
     * For the SET clause of an update of items. It takes a {@link #line}, or null to add nothing. The length has room
     * for {@link #SHOWN} of the longest lines.
     */
    public static final String ADD = "history = coalesce(substr(?text || coalesce(history, ''), 1, 3600), history)";

    private static final int SHOWN = 10;
    private static final int LONGEST_DETAIL = 200;

    private record Stored(Stage stage, boolean resolved, String lines) {
        static Stored read(Row row) throws SQLException {
            return new Stored(Stage.of(row.integer()), row.flag(), Objects.requireNonNullElse(row.textOrNull(), ""));
        }
    }

    private ItemHistory() {}

    /** {@link Text#line} leaves no tab or line end in the text of users and backends. */
    public static String line(ItemEvent event) {
        return String.join(
                        "\t",
                        Long.toString(Micros.of(event.at())),
                        event.event().name(),
                        event.outcome().name(),
                        Objects.toString(event.status(), ""),
                        Text.bothEnds(Objects.toString(event.detail(), ""), LONGEST_DETAIL),
                        Text.line(Objects.toString(event.by(), ""), Submitter.LONGEST_NAME))
                + "\n";
    }

    /**
     * The lines of a change, by the stage that an item had. If it waited in a cancelled batch, the cancel is stored too.
     * The many items of a request share a few stages, so each stage's lines are made once.
     */
    static Function<Stage, String> linesOfChange(BatchRow batch, Function<Stage, ItemEvent> change) {
        Map<Stage, String> lines = new EnumMap<>(Stage.class);
        return stage -> lines.computeIfAbsent(stage, from -> {
            ItemEvent cancellation = batch.cancellationOf(from);
            return line(change.apply(from)) + (cancellation == null ? "" : line(cancellation));
        });
    }

    /** The line of a call. A 202 may be corrected later, which would leave no trace of it in the row. */
    public static @Nullable String lineOfCall(long at, Stage stage, @Nullable Integer status, @Nullable String error) {
        boolean plainSuccess = stage == Stage.SUCCEEDED && (status == null || status != 202);
        return plainSuccess ? null : line(ItemEvent.request(at, ItemEvent.Kind.CALL, stage, status, error));
    }

    /** Oldest first. */
    public static List<ItemEvent> of(Sql sql, BatchRow batch, Item item) {
        Stored stored = sql.first(
                "SELECT stage, resolved, history FROM items WHERE id = ?", Stored::read, batch.itemId(item.index()));
        if (stored == null) {
            return List.of();
        }
        List<ItemEvent> events = new ArrayList<>(parse(stored.lines()).reversed());
        ItemEvent unstored = unstored(stored, events, item);
        if (unstored != null) {
            events.add(unstored);
        }
        ItemEvent cancellation = batch.cancellationOf(stored.stage());
        if (cancellation != null) {
            events.add(cancellation);
        }
        return events.subList(Math.max(0, events.size() - SHOWN), events.size());
    }

    /** What the row tells and no line does: a plain success, or an end from before histories were kept. */
    private static @Nullable ItemEvent unstored(Stored stored, List<ItemEvent> events, Item item) {
        boolean told = !events.isEmpty()
                && (stored.stage() != Stage.SUCCEEDED || events.getLast().outcome() == ItemState.SUCCEEDED);
        if (told || item.finishedAt() == null || item.attempts() == 0) {
            return null;
        }
        long at = Micros.of(item.finishedAt());
        return stored.resolved()
                ? ItemEvent.change(at, ItemEvent.Kind.RESOLVE, stored.stage(), item.note(), null)
                : ItemEvent.request(at, ItemEvent.Kind.CALL, stored.stage(), item.status(), item.error());
    }

    /** The oldest line may have been cut short, and is then left out. */
    private static List<ItemEvent> parse(String lines) {
        return lines.substring(0, lines.lastIndexOf('\n') + 1)
                .lines()
                .map(line -> line.split("\t", -1))
                .map(parts -> new ItemEvent(
                        Micros.toInstant(Long.parseLong(parts[0])),
                        ItemEvent.Kind.valueOf(parts[1]),
                        ItemState.valueOf(parts[2]),
                        parts[3].isEmpty() ? null : Integer.valueOf(parts[3]),
                        parts[4].isEmpty() ? null : parts[4],
                        parts[5].isEmpty() ? null : parts[5]))
                .toList();
    }
}
