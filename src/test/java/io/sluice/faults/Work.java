package io.sluice.faults;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;

/** A time for which a slot or a key was in use for certain. Times are {@link System#nanoTime()}. */
public interface Work {
    long began();

    long ended();

    /** The first that were open together beyond their cap. The cap is asked about each such list, newcomer last. */
    static <T extends Work> Optional<List<T>> firstCrowd(Collection<T> all, ToIntFunction<List<T>> cap) {
        List<T> open = new ArrayList<>();
        for (T work : inOrder(all)) {
            if (work.began() < work.ended()) {
                open.removeIf(earlier -> earlier.ended() <= work.began());
                open.add(work);
                if (open.size() > cap.applyAsInt(open)) {
                    return Optional.of(open);
                }
            }
        }
        return Optional.empty();
    }

    /** Calls that are held up on their way arrive in a bunch. Each has a slot, so a bunch is at most the limit. */
    static <T extends Work> Optional<T> firstPastRate(Collection<T> all, int perSecond, int limit) {
        long interval = 1_000_000_000L / perSecond;
        long due = Long.MIN_VALUE;
        for (T work : inOrder(all)) {
            due = Math.max(due + interval, work.began());
            if (due - work.began() > limit * interval) {
                return Optional.of(work);
            }
        }
        return Optional.empty();
    }

    static <T extends Work> List<T> inOrder(Collection<T> all) {
        return all.stream().sorted(Comparator.comparingLong(Work::began)).toList();
    }
}
