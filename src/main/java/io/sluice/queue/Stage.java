package io.sluice.queue;

import java.util.List;

/**
 * An item's state as it is stored. Cancelling a batch touches none of its items, however many there are: those that
 * wait are just shown differently from then on.
 *
 * <p>The codes also stand in the schema and in queries, where a partial index is used only if they are literal.
 */
public enum Stage {
    QUEUED(0),
    /** Queued again after an attempt that may have been applied. It can no longer end as failed or cancelled. */
    DOUBTED(1),
    RUNNING(2),
    SUCCEEDED(3),
    FAILED(4),
    UNKNOWN(5),
    CANCELLED(6),
    /** Its call may have been applied, and the backend is being asked about it. */
    CONFIRMING(7);

    /** In order of their codes. */
    static final List<Stage> ALL = List.of(values());

    public final int code;

    Stage(int code) {
        this.code = code;
    }

    public static Stage of(int code) {
        return ALL.get(code);
    }

    /** Whether an item at this stage waits to be sent, or to be asked about. */
    public boolean isWaiting() {
        return this == QUEUED || this == DOUBTED || this == CONFIRMING;
    }

    /** What a cancel makes of an item at this stage. */
    Stage whenCancelled() {
        return this == QUEUED ? CANCELLED : isWaiting() ? UNKNOWN : this;
    }

    /** Whether items at this stage have an index. The two stages that hold nearly all items have none. */
    boolean isIndexed() {
        return this != QUEUED && this != SUCCEEDED;
    }

    ItemState shown(boolean batchCancelled) {
        return switch (this) {
            case QUEUED -> batchCancelled ? ItemState.CANCELLED : ItemState.QUEUED;
            case DOUBTED -> batchCancelled ? ItemState.UNKNOWN : ItemState.QUEUED;
            case CONFIRMING -> batchCancelled ? ItemState.UNKNOWN : ItemState.CONFIRMING;
            case RUNNING -> ItemState.RUNNING;
            case SUCCEEDED -> ItemState.SUCCEEDED;
            case FAILED -> ItemState.FAILED;
            case UNKNOWN -> ItemState.UNKNOWN;
            case CANCELLED -> ItemState.CANCELLED;
        };
    }
}
