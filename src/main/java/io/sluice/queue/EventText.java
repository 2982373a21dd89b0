package io.sluice.queue;

import io.sluice.common.EnumNames;
import io.sluice.common.Text;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/** Says an {@link Event} in one line, which holds nothing of any item. */
public final class EventText {
    private static final int LONGEST_NAME = 100;

    private EventText() {}

    /** {@code escape} is applied to all text that a user or a backend can choose. */
    public static String of(Event event, UnaryOperator<String> escape) {
        return switch (event) {
            case Event.Submitted(Batch batch) ->
                "%s was submitted%s, with %s."
                        .formatted(name(batch, escape), submitter(batch, escape), Text.count(batch.total(), "item"));
            case Event.Paused(Batch batch, boolean byItself) ->
                name(batch, escape)
                        + (byItself ? " paused itself. " + batch.pausedReason() : " was paused on request.");
            case Event.Ended(Batch batch) ->
                "%s %s: %s.".formatted(name(batch, escape), ending(batch), endedItems(batch.counts()));
            case Event.BecameUnknown(Batch batch, int items) ->
                "%s: %s became unknown.".formatted(name(batch, escape), Text.count(items, "item"));
            case Event.HealthChanged(String pool, Health from, Health to, String summary) ->
                "The health of pool %s went from %s to %s.%s"
                        .formatted(
                                pool,
                                EnumNames.of(from),
                                EnumNames.of(to),
                                summary == null ? "" : " " + escape.apply(summary));
        };
    }

    private static String name(Batch batch, UnaryOperator<String> escape) {
        String name = batch.name();
        return "Batch %s%s of pool %s"
                .formatted(
                        batch.id(),
                        name == null
                                ? ""
                                : " \""
                                        + escape.apply(
                                                Text.line(name, LONGEST_NAME).replace('"', '\'')) + "\"",
                        batch.pool());
    }

    private static String submitter(Batch batch, UnaryOperator<String> escape) {
        String name = batch.createdBy();
        return name == null ? "" : " by " + escape.apply(Text.line(name, LONGEST_NAME));
    }

    private static String ending(Batch batch) {
        return batch.expired() ? "expired" : batch.state() == BatchState.CANCELLED ? "was cancelled" : "ended";
    }

    private static String endedItems(Batch.Counts counts) {
        StringJoiner text = new StringJoiner(", ");
        text.add(Text.number(counts.succeeded()) + " succeeded");
        addUnlessZero(text, counts.failed(), " failed");
        addUnlessZero(text, counts.unknown(), " unknown");
        addUnlessZero(text, counts.cancelled(), " cancelled");
        return text.toString();
    }

    private static void addUnlessZero(StringJoiner text, int items, String state) {
        if (items > 0) {
            text.add(Text.number(items) + state);
        }
    }
}
