package io.sluice.faults;

/**
 * One key of a lock, as its holder saw it. It was held for certain from {@code answered} until {@code heldUntil}, if
 * that is later.
 *
 * @param maxHolders 1 if it is exclusive
 */
public record Grant(String key, long fence, int maxHolders, long asked, long answered, long heldUntil) implements Work {
    @Override
    public long began() {
        return answered;
    }

    @Override
    public long ended() {
        return heldUntil;
    }

    public Grant endedBy(long time) {
        return new Grant(key, fence, maxHolders, asked, answered, Math.min(heldUntil, time));
    }

    @Override
    public String toString() {
        return "grant of %s with fence %d for %d holders, asked %s, held until %s"
                .formatted(key, fence, maxHolders, Timing.onTheClock(asked), Timing.onTheClock(heldUntil));
    }
}
