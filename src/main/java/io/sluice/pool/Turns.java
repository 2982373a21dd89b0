package io.sluice.pool;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Shares out free slots: higher priorities first, and among equals one slot each, round and round. */
final class Turns {
    /** {@code room} is the most slots that it can use, and {@code bytes} what each may cost. */
    record Want<B>(B batch, int priority, int room, int bytes, String backend) {}

    private Turns() {}

    /**
     * Returns how many slots each batch gets, in the order of the line.
     *
     * @param line highest priority first, then longest unserved
     * @param bytes no more slots are given once this is spent
     * @param allowances the most that some backends may be sent, all their batches together
     */
    static <B> Map<B, Integer> allot(List<Want<B>> line, int slots, long bytes, Map<String, Integer> allowances) {
        Map<B, Integer> shares = new LinkedHashMap<>();
        Map<String, Integer> allowed = new HashMap<>(allowances);
        Deque<Want<B>> equals = new ArrayDeque<>();
        int next = 0;
        long bytesLeft = bytes;
        for (int left = slots; left > 0 && bytesLeft > 0 && (next < line.size() || !equals.isEmpty()); ) {
            if (equals.isEmpty()) {
                int priority = line.get(next).priority();
                while (next < line.size() && line.get(next).priority() == priority) {
                    equals.add(line.get(next++));
                }
            }
            Want<B> want = equals.remove();
            if (shares.getOrDefault(want.batch(), 0) < want.room() && allowed.getOrDefault(want.backend(), 1) > 0) {
                shares.merge(want.batch(), 1, Integer::sum);
                allowed.computeIfPresent(want.backend(), (_, calls) -> calls - 1);
                left--;
                bytesLeft -= want.bytes();
                equals.add(want);
            }
        }
        return shares;
    }
}
