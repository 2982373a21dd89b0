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
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** The rules alone, on two imagined replicas that share a store and hear each other's calls, with items in line. */
class LockRulesTest {
    private static final int REPLICAS = 2;

    @Property(tries = 300, seed = "3", shrinking = ShrinkingMode.OFF)
    void keepExclusionOrderAndRisingFencesAndLoseNoWakeUp(@ForAll long seed) {
        Random random = new Random(seed);
        World world = new World();
        for (int commit = 0; commit < 80; commit++) {
            int replica = random.nextInt(REPLICAS);
            world.commit(replica, rules -> {
                for (int commands = 1 + random.nextInt(4); commands > 0; commands--) {
                    world.doSomething(rules, replica, random);
                }
            });
            world.model.pass(random.nextInt(8) == 0 ? ModelItems.OFFER : random.nextInt(4));
            // Sometimes the next commands get in before the alarms ring.
            if (random.nextInt(3) > 0) {
                world.ringAlarms();
                assertThat(world.model.line).as("waiters left asleep").noneMatch(world::isLeftAsleep);
            }
        }
        assertThat(world.store.places)
                .hasSize(world.model.line.stream()
                        .mapToInt(ask -> ask.keys().size())
                        .sum());
    }

    @Example
    void aHandOffReadsOnlyTheFrontOfALongLine() {
        World world = new World();
        world.commit(0, rules -> {
            for (int i = 0; i < 500; i++) {
                world.await(rules, 0, world.newAsk(List.of("a"), Mode.ALONE, 10, 0));
            }
        });
        world.store.placesRead = 0;

        world.commit(
                0, rules -> rules.release(rules.holdsOf(world.asks.getFirst().lease(), "a")));

        assertThat(world.store.holds)
                .extracting(Hold::lease)
                .containsExactly(world.asks.get(1).lease());
        assertThat(world.store.placesRead).isEqualTo(LockSource.FRONT);
    }

    @Example
    void aDepartedWaiterGivesBackItsGrantUnlessARepeatHasLearnedOfIt() {
        World world = new World();
        Ask unheard = world.newAsk(List.of("a"), Mode.ALONE, 10, 10);
        Ask repeated = world.newAsk(List.of("b"), Mode.ALONE, 10, 0);
        world.commit(0, rules -> {
            rules.await(unheard, 1, 0, false);
            rules.await(repeated, 2, 0, false);
        });
        world.commit(1, rules -> assertThat(rules.acquire(repeated)).isInstanceOf(Outcome.Granted.class));

        world.commit(0, rules -> {
            rules.withdraw(unheard, 1, false);
            rules.withdraw(repeated, 2, false);
        });

        assertThat(world.store.holds).extracting(Hold::key).containsExactly("b");
    }

    private record Seat(Ask ask, int replica) {}

    private static final class World {
        final LockModel model = new LockModel();
        final MemoryLocks store = new MemoryLocks();
        final List<Ask> asks = new ArrayList<>();
        private final Map<Long, Seat> seats = new TreeMap<>();
        private final Map<Long, Long> alarms = new TreeMap<>();
        private final Set<Long> fencesSeen = new HashSet<>();
        private final Map<String, Ask> byLease = new HashMap<>();
        private long lastNumber;
        private final ModelItems items = new ModelItems(model, () -> ++lastNumber);

        void commit(int replica, Consumer<LockRules> commands) {
            WorkingCopy copy = new WorkingCopy(store);
            LockRules rules = new LockRules(copy, new Replica(replica), model.now);
            commands.accept(rules);
            rules.turns.calls().forEach(call -> alarms.merge(call.seat(), call.at(), Math::min));
            store.save(copy);
            seats.keySet().removeAll(rules.turns.handOffs().keySet());
        }

        void ringAlarms() {
            for (int rung = 0; ; rung++) {
                assertThat(rung).as("alarms that ring for ever").isLessThan(1_000);
                alarms.keySet().retainAll(seats.keySet());
                Long due = alarms.keySet().stream()
                        .filter(seat -> alarms.get(seat) <= model.now)
                        .findFirst()
                        .orElse(null);
                Item woken = items.all.stream()
                        .filter(item -> !item.paused && !item.done && item.looksAt <= model.now)
                        .findFirst()
                        .orElse(null);
                if (due != null) {
                    alarms.remove(due);
                    Seat seat = seats.get(due);
                    commit(seat.replica(), rules -> check(rules, rules.await(seat.ask(), due, seat.replica(), true)));
                } else if (woken != null) {
                    commit(rung % REPLICAS, rules -> claim(rules, woken));
                } else {
                    return;
                }
            }
        }

        /** A paused item may stay in line while its key is free, but only if no request stands behind it. */
        boolean isLeftAsleep(Ask ask) {
            boolean paused = items.all.stream().anyMatch(item -> item.paused && item.turn.equals(ask));
            return model.mayGrant(ask)
                    && (!paused
                            || seats.values().stream()
                                    .anyMatch(seat -> seat.ask().keys().containsAll(ask.keys())));
        }

        /** As a pool does: it takes the key if it can, and else puts the item in line. */
        private void claim(LockRules rules, Item item) {
            if (item.done || item.paused) {
                return;
            }
            String key = item.waiting.key();
            Ask claim = newAsk(List.of(key), Mode.ALONE, 1 + item.waiting.ticket() % 20, 0);
            Attempt attempt =
                    rules.items.acquire(key, item.waiting.item(), claim.lease(), "item", model.now + claim.ttl());
            check(rules, null);
            boolean offered = model.heldUntil.containsKey(item.turn);
            assertThat(item.hasOffer).as("a missed offer that went unreported").isEqualTo(offered);
            assertThat(attempt instanceof Attempt.Granted).isEqualTo(offered || model.mayGrant(claim));
            switch (attempt) {
                case Attempt.Granted granted when offered -> model.claimed(item.turn, claim, granted.fence());
                case Attempt.Granted granted -> model.granted(claim, granted.fence());
                case Attempt.Held held -> {
                    item.looksAt = held.until();
                    boolean wasInLine = model.line.contains(item.turn);
                    if (!wasInLine) {
                        model.join(item.turn, item.waiting.ticket());
                    }
                    assertThat(rules.items.join(List.of(item.waiting))).hasSize(wasInLine ? 0 : 1);
                    check(rules, null);
                }
            }
            item.done = attempt instanceof Attempt.Granted;
        }

        void doSomething(LockRules rules, int replica, Random random) {
            Ask recent = asks.isEmpty() ? null : asks.get(Math.max(0, asks.size() - 1 - random.nextInt(12)));
            switch (recent == null ? 0 : random.nextInt(15)) {
                case 0 -> acquire(rules, randomAsk(random));
                case 1, 2 -> await(rules, replica, randomAsk(random));
                case 3 -> takeOver(rules, replica, recent);
                case 4 -> withdraw(rules, replica, recent);
                case 5 -> claim(rules, items.add(List.of("a", "b", "c").get(random.nextInt(3))));
                case 6, 7, 8 -> recentItem(random).ifPresent(item -> claim(rules, item));
                case 9 -> recentItem(random).ifPresent(item -> item.paused |= random.nextBoolean());
                default -> renewOrRelease(rules, recent, random.nextInt(4) == 0);
            }
        }

        private Optional<Item> recentItem(Random random) {
            return items.all.reversed().stream().skip(random.nextInt(5)).findFirst();
        }

        private void acquire(LockRules rules, Ask ask) {
            Outcome outcome = rules.acquire(ask);
            check(rules, outcome);
            assertThat(outcome instanceof Outcome.Refused && model.mayGrant(ask))
                    .as("a needless refusal")
                    .isFalse();
        }

        void await(LockRules rules, int replica, Ask ask) {
            model.join(ask, ++lastNumber);
            takeOver(rules, replica, ask);
        }

        private void takeOver(LockRules rules, int replica, Ask ask) {
            if (model.line.contains(ask)) {
                long seat = ++lastNumber;
                seats.put(seat, new Seat(ask, replica));
                Outcome outcome = rules.await(ask, seat, replica, false);
                check(rules, outcome);
                seats.entrySet()
                        .removeIf(other -> other.getValue().ask().equals(ask)
                                && (other.getKey() != seat || !(outcome instanceof Outcome.Queued)));
                assertThat(outcome).isNotInstanceOf(Outcome.Refused.class);
            }
        }

        private void withdraw(LockRules rules, int replica, Ask ask) {
            for (long seat : List.copyOf(seats.keySet())) {
                if (seats.get(seat).equals(new Seat(ask, replica)) && model.line.remove(ask)) {
                    seats.remove(seat);
                    check(rules, rules.withdraw(ask, seat, true));
                }
            }
        }

        private void renewOrRelease(LockRules rules, Ask ask, boolean renew) {
            List<Hold> holds = rules.holdsOf(ask.lease(), null);
            check(rules, null);
            assertThat(holds).hasSize(model.isLive(ask) ? ask.keys().size() : 0);
            if (!holds.isEmpty() && renew) {
                model.renewed(ask);
                assertThat(rules.renew(
                                rules.reachOfRenewal(
                                        ask.lease(), holds.getLast().key()),
                                null))
                        .hasSameSizeAs(holds)
                        .allMatch(hold -> hold.expiresAt() == model.heldUntil.get(ask));
            } else if (!holds.isEmpty()) {
                model.released(ask);
                rules.release(holds);
                check(rules, null);
            }
        }

        /** Shows the model the grants and offers that the last command made, in the order that it made them. */
        private void check(LockRules rules, Outcome outcome) {
            List<Outcome.Granted> grants =
                    new ArrayList<>(rules.turns.handOffs().values());
            if (outcome instanceof Outcome.Granted granted) {
                grants.add(granted);
            }
            Map<Long, Ask> inOrder = new TreeMap<>();
            grants.stream()
                    .map(granted -> granted.holds().getFirst())
                    .filter(hold -> fencesSeen.add(hold.fence()))
                    .forEach(hold -> inOrder.put(hold.fence(), byLease.get(hold.lease())));
            items.newlyOffered.forEach(item -> inOrder.put(item.offeredAs, item.turn));
            items.newlyOffered.clear();
            inOrder.forEach((fence, ask) -> model.granted(ask, fence));
        }

        private Ask randomAsk(Random random) {
            List<String> keys = new ArrayList<>(List.of("a", "b", "c"));
            Collections.shuffle(keys, random);
            int count = random.nextInt(4) == 0 ? 2 + random.nextInt(2) : 1;
            int ttl = 1 + random.nextInt(random.nextBoolean() ? 5 : 30);
            return newAsk(
                    keys.subList(0, count),
                    count > 1 || random.nextBoolean() ? Mode.ALONE : 1 + random.nextInt(4),
                    ttl,
                    random.nextInt(4) == 0 ? random.nextInt(ttl) : 0);
        }

        Ask newAsk(List<String> keys, int maxHolders, long ttl, long holdAtLeast) {
            Ask ask = new Ask(keys, "lease" + asks.size(), true, null, maxHolders, ttl, holdAtLeast);
            asks.add(ask);
            byLease.put(ask.lease(), ask);
            return ask;
        }

        private final class Replica implements Turns.Context {
            private final int id;

            Replica(int id) {
                this.id = id;
            }

            @Override
            public long nextNumber() {
                return ++lastNumber;
            }

            @Override
            public Ask askOf(long seat) {
                return seats.containsKey(seat) && seats.get(seat).replica() == id
                        ? seats.get(seat).ask()
                        : null;
            }

            @Override
            public ItemWaits items() {
                return items;
            }
        }
    }
}
