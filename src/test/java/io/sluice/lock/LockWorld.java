package io.sluice.lock;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.lock.ModelItems.Item;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Runs the real rules as two replicas and a pool would, and holds each of their decisions to a {@link LockModel}. */
final class LockWorld {
    static final int REPLICAS = 2;

    final LockModel model = new LockModel();
    final MemoryLocks store = new MemoryLocks();
    final List<Acquisition> acquisitions = new ArrayList<>();
    private final Map<Long, Parked> waiters = new TreeMap<>();
    private final Map<Long, Long> alarms = new TreeMap<>();
    private final Set<Long> fencesSeen = new HashSet<>();
    private final Map<String, Acquisition> byLease = new HashMap<>();
    private long lastNumber;
    private final ModelItems items = new ModelItems(model, () -> ++lastNumber);

    private record Parked(Acquisition asked, int replica) {}

    void commit(int replica, Consumer<LockRules> commands) {
        store.beginOn(replica);
        WorkingCopy copy = new WorkingCopy(store);
        LockRules rules = new LockRules(
                copy,
                new HandOffs.Context(() -> ++lastNumber, id -> askedOn(replica, id), () -> items, _ -> null),
                model.now);
        commands.accept(rules);
        rules.handOffs.alarms().forEach(alarm -> alarms.merge(alarm.waiterId(), alarm.at(), Math::min));
        store.save(copy);
        waiters.keySet().removeAll(rules.handOffs.granted.keySet());
    }

    void ringAlarms() {
        for (int rung = 0; ; rung++) {
            assertThat(rung).as("alarms that ring for ever").isLessThan(1_000);
            alarms.keySet().retainAll(waiters.keySet());
            Long due = alarms.keySet().stream()
                    .filter(waiterId -> alarms.get(waiterId) <= model.now)
                    .findFirst()
                    .orElse(null);
            Item woken = items.all.stream()
                    .filter(item -> !item.paused && !item.done && item.looksAt <= model.now)
                    .findFirst()
                    .orElse(null);
            if (due != null) {
                alarms.remove(due);
                Parked waiter = waiters.get(due);
                commit(
                        waiter.replica(),
                        rules -> check(rules, rules.await(waiter.asked(), due, waiter.replica(), true)));
            } else if (woken != null) {
                commit(rung % REPLICAS, rules -> claim(rules, woken));
            } else {
                return;
            }
        }
    }

    /** A paused item may stay in line while its key is free, but only if no request stands behind it. */
    boolean isLeftAsleep(Acquisition asked) {
        boolean paused = items.all.stream().anyMatch(item -> item.paused && item.inLine.equals(asked));
        return model.mayGrant(asked)
                && (!paused
                        || waiters.values().stream()
                                .anyMatch(waiter -> waiter.asked().keys().containsAll(asked.keys())));
    }

    /** As a pool does: it takes the key if it can, and else puts the item in line. */
    private void claim(LockRules rules, Item item) {
        if (item.done || item.paused) {
            return;
        }
        String key = item.waiting.key();
        String lease = "lease" + acquisitions.size();
        Acquisition claim = newAcquisition(
                ItemLocks.PREFIX + lease, List.of(key), item.waiting.maxHolders(), 1 + item.waiting.ticket() % 20, 0);
        ItemLockResult attempt = rules.items.tryAcquire(
                key, item.waiting.item(), lease, "item", claim.maxHolders(), model.now + claim.ttl());
        check(rules, null);
        boolean offered = model.heldUntil.containsKey(item.inLine);
        assertThat(item.hasOffer).as("a missed offer that went unreported").isEqualTo(offered);
        assertThat(attempt instanceof ItemLockResult.Acquired).isEqualTo(offered || model.mayGrant(claim));
        switch (attempt) {
            case ItemLockResult.Acquired granted when offered -> model.claimed(item.inLine, claim, granted.fence());
            case ItemLockResult.Acquired granted -> model.granted(claim, granted.fence());
            case ItemLockResult.Held held -> {
                item.looksAt = held.until();
                boolean wasInLine = model.line.contains(item.inLine);
                if (!wasInLine) {
                    model.join(item.inLine, item.waiting.ticket());
                }
                assertThat(rules.items.join(List.of(item.waiting))).hasSize(wasInLine ? 0 : 1);
                check(rules, null);
            }
        }
        item.done = attempt instanceof ItemLockResult.Acquired;
    }

    void doSomething(LockRules rules, int replica, Random random) {
        Acquisition recent = acquisitions.isEmpty()
                ? null
                : acquisitions.get(Math.max(0, acquisitions.size() - 1 - random.nextInt(12)));
        switch (recent == null ? 0 : random.nextInt(15)) {
            case 0 -> acquire(rules, randomAcquisition(random));
            case 1, 2 -> await(rules, replica, randomAcquisition(random));
            case 3 -> takeOver(rules, replica, recent);
            case 4 -> withdraw(rules, replica, recent);
            case 5 ->
                claim(
                        rules,
                        items.add(
                                List.of("a", "b", "c").get(random.nextInt(3)),
                                random.nextBoolean() ? Mode.ALONE : 1 + random.nextInt(4)));
            case 6, 7, 8 -> recentItem(random).ifPresent(item -> claim(rules, item));
            case 9 -> recentItem(random).ifPresent(item -> item.paused |= random.nextBoolean());
            default -> renewOrRelease(rules, recent, random.nextInt(4) == 0, randomHoldAtLeast(random));
        }
    }

    private Optional<Item> recentItem(Random random) {
        return items.all.reversed().stream().skip(random.nextInt(5)).findFirst();
    }

    private void acquire(LockRules rules, Acquisition asked) {
        AcquireResult result = rules.acquire(asked);
        check(rules, result);
        assertThat(result instanceof AcquireResult.Denied && model.mayGrant(asked))
                .as("a needless refusal")
                .isFalse();
    }

    void await(LockRules rules, int replica, Acquisition asked) {
        model.join(asked, ++lastNumber);
        takeOver(rules, replica, asked);
    }

    private void takeOver(LockRules rules, int replica, Acquisition asked) {
        if (model.line.contains(asked)) {
            long waiterId = ++lastNumber;
            waiters.put(waiterId, new Parked(asked, replica));
            AcquireResult result = rules.await(asked, waiterId, replica, false);
            check(rules, result);
            waiters.entrySet()
                    .removeIf(other -> other.getValue().asked().equals(asked)
                            && (other.getKey() != waiterId || !(result instanceof AcquireResult.Queued)));
            assertThat(result).isNotInstanceOf(AcquireResult.Denied.class);
        }
    }

    private void withdraw(LockRules rules, int replica, Acquisition asked) {
        for (long waiterId : List.copyOf(waiters.keySet())) {
            if (waiters.get(waiterId).equals(new Parked(asked, replica)) && model.line.remove(asked)) {
                waiters.remove(waiterId);
                check(rules, rules.withdraw(asked, waiterId, true));
            }
        }
    }

    private void renewOrRelease(LockRules rules, Acquisition asked, boolean renew, long holdAtLeast) {
        List<Hold> holds = rules.holdsOf(asked.lease(), null);
        check(rules, null);
        assertThat(holds).hasSize(model.isLive(asked) ? asked.keys().size() : 0);
        if (!holds.isEmpty() && renew) {
            model.renewed(asked, holdAtLeast);
            assertThat(rules.renew(
                            rules.holdsToRenew(asked.lease(), holds.getLast().key()), null, holdAtLeast))
                    .hasSameSizeAs(holds)
                    .allMatch(hold -> hold.expiresAt() == model.leaseUntil.get(asked))
                    .allMatch(hold -> hold.takenUntil() == model.heldUntil.get(asked));
        } else if (!holds.isEmpty()) {
            model.released(asked);
            rules.release(holds);
            check(rules, null);
        }
    }

    /** Shows the model the grants and offers that the last command made, in the order that it made them. */
    private void check(LockRules rules, AcquireResult result) {
        List<AcquireResult.Granted> grants = new ArrayList<>(rules.handOffs.granted.values());
        if (result instanceof AcquireResult.Granted granted) {
            grants.add(granted);
        }
        Map<Long, Acquisition> inOrder = new TreeMap<>();
        grants.stream()
                .map(granted -> granted.holds().getFirst())
                .filter(hold -> fencesSeen.add(hold.fence()))
                .forEach(hold -> inOrder.put(hold.fence(), byLease.get(hold.lease())));
        items.newlyOffered.forEach(item -> inOrder.put(item.offeredAs, item.inLine));
        items.newlyOffered.clear();
        inOrder.forEach((fence, asked) -> model.granted(asked, fence));
    }

    private Acquisition randomAcquisition(Random random) {
        List<String> keys = new ArrayList<>(List.of("a", "b", "c"));
        Collections.shuffle(keys, random);
        int count = random.nextInt(4) == 0 ? 2 + random.nextInt(2) : 1;
        int ttl = 1 + random.nextInt(random.nextBoolean() ? 5 : 30);
        return newAcquisition(
                keys.subList(0, count),
                count > 1 || random.nextBoolean() ? Mode.ALONE : 1 + random.nextInt(4),
                ttl,
                randomHoldAtLeast(random));
    }

    private static long randomHoldAtLeast(Random random) {
        return random.nextInt(3) == 0 ? random.nextInt(30) : 0;
    }

    Acquisition newAcquisition(List<String> keys, int maxHolders, long ttl, long holdAtLeast) {
        return newAcquisition("lease" + acquisitions.size(), keys, maxHolders, ttl, holdAtLeast);
    }

    private Acquisition newAcquisition(String lease, List<String> keys, int maxHolders, long ttl, long holdAtLeast) {
        Acquisition asked = new Acquisition(keys, lease, true, null, maxHolders, ttl, holdAtLeast);
        acquisitions.add(asked);
        byLease.put(asked.lease(), asked);
        return asked;
    }

    private Acquisition askedOn(int replica, long waiterId) {
        Parked waiter = waiters.get(waiterId);
        return waiter != null && waiter.replica() == replica ? waiter.asked() : null;
    }
}
