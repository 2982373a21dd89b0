package io.sluice.dispatch;

import static io.sluice.dispatch.Simulation.MS;
import static io.sluice.dispatch.Simulation.function;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.common.Caller;
import io.sluice.dispatch.Simulation.Reaction;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.queue.ItemState;
import java.util.List;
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
