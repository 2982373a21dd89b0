package io.sluice.queue;

import io.sluice.common.EnumNames;
import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The refusal of one item of an upload. The queue knows only its position, so the detail is the end of a sentence that
 * the caller begins with the item's line and key.
 */
public final class Duplicate extends Problem {
    private static final String TO_SEND_ANYWAY =
            " To send the row whatever became of that item, empty its sluice_state cell.";

    public enum Kind {
        TAKEN_KEY,
        REPEATED_KEY,
        EXPORTED_ROW
    }

    public final Kind kind;
    public final int position;

    /** For a repeated key, where it first comes. */
    public final int firstPosition;

    /** For a taken key, the item that takes it. */
    public final transient @Nullable Taker taker;

    public record Taker(long item, String pool, boolean succeeded) {}

    private Duplicate(Kind kind, int position, int firstPosition, @Nullable Taker taker, String detail) {
        super(ErrorCode.DUPLICATE_ITEM, detail);
        this.kind = kind;
        this.position = position;
        this.firstPosition = firstPosition;
        this.taker = taker;
    }

    static Duplicate takenKey(KeyIndex.Hit hit, EarlierItem earlier) {
        int position = hit.key().position();
        String wayOut = switch (earlier.state()) {
            case SUCCEEDED ->
                "Remove the row, or give it a new key if it is another payment."
                        + " onDuplicate=skip leaves out such rows only where their values are the same.";
            case UNKNOWN ->
                earlier.isVisible()
                        ? "Ask the backend and resolve that item, or remove the row."
                        : "Ask the backend. If it was not applied, give the row a new key; otherwise remove it.";
            default -> "Remove the row, or wait until that item has ended.";
        };
        String state = earlier.state() == ItemState.SUCCEEDED ? "has succeeded" : "is " + EnumNames.of(earlier.state());
        Duplicate duplicate = new Duplicate(
                Kind.TAKEN_KEY,
                position,
                position,
                new Taker(earlier.id(), hit.pool(), earlier.state() == ItemState.SUCCEEDED),
                "is taken by %s, which %s. %s".formatted(earlier.describe(), state, wayOut));
        duplicate.with("batch", earlier.batch().toString());
        if (earlier.state() == ItemState.SUCCEEDED) {
            duplicate.offering("onDuplicate=skip");
        }
        return duplicate;
    }

    /** The same refusal for a caller who may not use the pool of the item that takes the key. */
    public Duplicate withoutTaker() {
        String detail = "is taken: its item was sent anew in a pool that this token may not use. Remove the row.";
        return new Duplicate(kind, position, firstPosition, null, detail);
    }

    /** The earliest item whose key is also that of one before it. The keys must be sorted. */
    static @Nullable Duplicate firstRepeatedKey(List<NewKey> keys) {
        int found = 0;
        for (int i = 1; i < keys.size(); i++) {
            if (keys.get(i).isSameKeyAs(keys.get(i - 1))
                    && (found == 0 || keys.get(i).position() < keys.get(found).position())) {
                found = i;
            }
        }
        return found == 0
                ? null
                : new Duplicate(
                        Kind.REPEATED_KEY,
                        keys.get(found).position(),
                        keys.get(found - 1).position(),
                        null,
                        "Remove one of the two, or give each its own key.");
    }

    /** {@code cause} says what stands in the way of replacing the item that the row was exported from. */
    public static Duplicate exportedRow(int position, String cause) {
        return new Duplicate(Kind.EXPORTED_ROW, position, position, null, cause + ". Remove the row." + TO_SEND_ANYWAY);
    }
}
