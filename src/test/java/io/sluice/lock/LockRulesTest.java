package io.sluice.lock;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** The rules alone, on two imagined replicas that share a store and hear each other's signals, with items in line. */
class LockRulesTest {
    @Property(tries = 300, seed = "3", shrinking = ShrinkingMode.OFF)
    void keepExclusionOrderAndRisingFencesAndLoseNoWakeUp(@ForAll long seed) {
        Random random = new Random(seed);
        LockWorld world = new LockWorld();
        for (int commit = 0; commit < 80; commit++) {
            int replica = random.nextInt(LockWorld.REPLICAS);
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
                        .mapToInt(asked -> asked.keys().size())
                        .sum());
    }

    @Example
    void aHandOffReadsOnlyTheFrontOfALongLine() {
        LockWorld world = new LockWorld();
        world.commit(0, rules -> {
            for (int i = 0; i < 500; i++) {
                world.await(rules, 0, world.newAcquisition(List.of("a"), Mode.ALONE, 10, 0));
            }
        });
        world.store.placesRead = 0;
        world.store.forgetKept();

        world.commit(
                0,
                rules -> rules.release(
                        rules.holdsOf(world.acquisitions.getFirst().lease(), "a")));

        assertThat(world.store.holds)
                .extracting(Hold::lease)
                .containsExactly(world.acquisitions.get(1).lease());
        assertThat(world.store.placesRead).isEqualTo(LockSource.FRONT);
    }

    @Example
    void aDepartedWaiterGivesBackItsGrantUnlessARepeatHasLearnedOfIt() {
        LockWorld world = new LockWorld();
        Acquisition unheard = world.newAcquisition(List.of("a"), Mode.ALONE, 10, 10);
        Acquisition repeated = world.newAcquisition(List.of("b"), Mode.ALONE, 10, 0);
        world.commit(0, rules -> {
            rules.await(unheard, 1, 0, false);
            rules.await(repeated, 2, 0, false);
        });
        world.commit(1, rules -> assertThat(rules.acquire(repeated)).isInstanceOf(AcquireResult.Granted.class));

        world.commit(0, rules -> {
            rules.withdraw(unheard, 1, false);
            rules.withdraw(repeated, 2, false);
        });

        assertThat(world.store.holds).extracting(Hold::key).containsExactly("b");
    }

    @Example
    void aGrantThatNobodyHeardOfIsGivenBackEvenIfOnlyItsHoldAtLeastIsLeft() {
        LockWorld world = new LockWorld();
        Acquisition unheard = world.newAcquisition(List.of("a"), Mode.ALONE, 10, 100);
        world.commit(0, rules -> rules.await(unheard, 1, 0, false));
        world.model.pass(20);
        world.commit(1, rules -> assertThat(rules.acquire(unheard)).isInstanceOf(AcquireResult.Denied.class));

        world.commit(0, rules -> rules.withdraw(unheard, 1, false));

        assertThat(world.store.holds).isEmpty();
    }

    @Example
    void aClockThatIsSetBackKeepsOnlyAKeyWithHoldAtLeastAfterItsRelease() {
        LockWorld world = new LockWorld();
        Acquisition plain = world.newAcquisition(List.of("a"), Mode.ALONE, 10, 0);
        Acquisition kept = world.newAcquisition(List.of("b"), Mode.ALONE, 10, 20);
        world.model.pass(1_000);
        world.commit(0, rules -> List.of(plain, kept).forEach(rules::acquire));
        world.model.pass(-500);

        world.commit(0, rules -> {
            rules.renew(rules.holdsOf(kept.lease(), null), null, 1);
            List.of(plain, kept).forEach(asked -> rules.release(rules.holdsOf(asked.lease(), null)));
        });

        assertThat(world.store.holds).extracting(Hold::takenUntil).containsExactly(1_021L);
    }
}
