package io.sluice.lock;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What locks promise, in the plainest terms: one list of holders and one line. Each grant is checked against it. */
final class LockModel {
    final List<Ask> line = new ArrayList<>();
    final Map<Ask, Long> heldUntil = new HashMap<>();
    private final Map<Ask, Long> keptUntil = new HashMap<>();
    private final Map<Ask, Long> tickets = new HashMap<>();
    private long lastFence;
    long now = 1;

    /** Takes the place that its ticket gives it, which for an item that comes back is not the last. */
    void join(Ask ask, long ticket) {
        tickets.put(ask, ticket);
        line.add(ask);
        line.sort(Comparator.comparing(tickets::get));
    }

    void pass(long time) {
        now += time;
        heldUntil.values().removeIf(until -> until <= now);
    }

    /** Nobody who came earlier wants any of its keys, and each has room. */
    boolean mayGrant(Ask ask) {
        List<Ask> ahead = line.contains(ask) ? line.subList(0, line.indexOf(ask)) : line;
        return ahead.stream().allMatch(earlier -> Collections.disjoint(earlier.keys(), ask.keys()))
                && ask.keys().stream().allMatch(key -> hasRoom(key, ask));
    }

    private boolean hasRoom(String key, Ask ask) {
        List<Ask> together = new ArrayList<>(List.of(ask));
        heldUntil.keySet().stream()
                .filter(holder -> holder.keys().contains(key))
                .forEach(together::add);
        return together.size() == 1 || together.stream().allMatch(one -> together.size() <= one.maxHolders());
    }

    void granted(Ask ask, long fence) {
        assertThat(mayGrant(ask))
                .as("%s may be granted beside %s, with the line %s", ask, heldUntil, line)
                .isTrue();
        assertThat(fence).isGreaterThan(lastFence);
        lastFence = fence;
        line.remove(ask);
        heldUntil.put(ask, now + ask.ttl());
        keptUntil.put(ask, now + ask.holdAtLeast());
    }

    /** An item takes the key that was kept for it. */
    void claimed(Ask offer, Ask claim, long fence) {
        assertThat(heldUntil.remove(offer)).isNotNull();
        assertThat(fence).isGreaterThan(lastFence);
        lastFence = fence;
        heldUntil.put(claim, now + claim.ttl());
        keptUntil.put(claim, now);
    }

    boolean isLive(Ask ask) {
        return heldUntil.containsKey(ask) && keptUntil.containsKey(ask);
    }

    void renewed(Ask ask) {
        heldUntil.merge(ask, now + ask.ttl(), Math::max);
    }

    void released(Ask ask) {
        heldUntil.put(ask, keptUntil.remove(ask));
        pass(0);
    }
}
