package io.sluice.dispatch;

import static io.sluice.dispatch.Simulation.MS;
import static io.sluice.dispatch.Simulation.function;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.common.Caller;
import io.sluice.dispatch.Simulation.Reaction;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.queue.ItemState;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Steps remember the items that they have read ahead. These change such items behind their backs. */
class ReadAheadSimulationTest {
    private static final long CALL = 100 * MS;

    private static final Outcome PAID = new Outcome.Succeeded(Reply.NONE);

    private final Simulation sim =
            new Simulation(1, 2, null, (job, _) -> new Reaction(PAID, job.call().index() == 40 ? 5 * CALL : CALL));

    private List<Integer> sent() {
        return sim.sent.stream().map(call -> call.job().call().index()).toList();
    }

    @Test
    void anItemThatIsCancelledJustBeforeItsTurnIsNotSent() {
        String id = sim.submit(60, function(1, false));
        sim.runUntil(() -> sent().contains(30));

        sim.batches.cancel(id, List.of(33, 34, 35), Caller.UNRESTRICTED);
        sim.wake();
        sim.runToTheEnd();

        assertThat(sent()).hasSize(57).doesNotContain(33, 34, 35).isSorted();
    }

    @Test
    void anItemThatWasAloneWithItsKeyLetsARetriedOneFollowIt() {
        String id = sim.submit(60, null, 0, function(1, false), i -> sim.pool + (i == 50 ? 40 : i));
        sim.batches.cancel(id, List.of(50), Caller.UNRESTRICTED);
        sim.runUntil(() -> sent().contains(40));

        Retries.retry(sim, id, ItemState.CANCELLED);
        sim.wake();
        sim.runToTheEnd();

        assertThat(sim.batches.get(id).counts().succeeded()).isEqualTo(60);
        assertThat(sim.sent)
                .allMatch(call -> call.open().stream()
                        .noneMatch(other -> other.job()
                                .claim()
                                .lockKey()
                                .equals(call.job().claim().lockKey())));
    }

    @Test
    void anItemThatWaitsAmongTheFreshOnesIsNotClaimedAfterItsLateResult() {
        Simulation hot = new Simulation(
                1, 2, null, (job, _) -> new Reaction(PAID, job.call().index() == 131 ? 5 * CALL : CALL));
        String keys = IntStream.range(0, 200)
                .mapToObj(i -> i == 130 || i == 131 ? "-1" : "" + i)
                .collect(joining(","));
        String id = hot.submitJson("\"items\": [%s], \"function\": %s, \"lockKey\": \"%s/{item}\", \"lockHolders\": 1"
                .formatted(keys, function(1, true), hot.pool));
        // The retry has item 130 sent long before the batch gets to it.
        hot.batches.cancel(id, List.of(130, 131), Caller.UNRESTRICTED);
        hot.api
                .post("/batches/" + id + "/retry", "{\"states\": [\"cancelled\"], \"indexes\": [130]}")
                .expect(200);
        hot.runUntil(() -> hot.sent.stream().anyMatch(call -> call.job().call().index() == 130));

        // It is then in doubt, is held back behind item 131, and is read ahead as a fresh item before its result comes.
        hot.cutOff(6_300 * MS);
        Retries.retry(hot, id, ItemState.CANCELLED);
        hot.runToTheEnd();

        assertThat(hot.batches.get(id).counts().succeeded()).isEqualTo(200);
        assertThat(hot.sent)
                .filteredOn(call -> call.job().call().index() == 130)
                .hasSize(1);
    }

    @Test
    void callsThatAreQuickerThanAStepAreRecordedTogether() {
        Gathering gathering = new Gathering();
        BatchTurns turns = new BatchTurns();
        sim.submit(2, function(1, false));
        sim.runToTheEnd();
        Job job = sim.sent.getFirst().job();
        turns.add(job);
        turns.startNext((_, _) -> true);
        gathering.stepBegan(0);
        gathering.stepEnded(3 * MS);
        gathering.callStarted(3 * MS);

        gathering.callEnded(CallResult.of(job, new Outcome.Succeeded(Reply.NONE), 3 * MS, 4 * MS));
        assertThat(gathering.dueAt(4 * MS, 1, turns)).isEqualTo(5 * MS);

        gathering.callEnded(CallResult.of(job, new Outcome.Succeeded(Reply.NONE), -MS, 4 * MS));
        assertThat(gathering.dueAt(4 * MS, 2, turns)).isEqualTo(4 * MS);
    }
}
