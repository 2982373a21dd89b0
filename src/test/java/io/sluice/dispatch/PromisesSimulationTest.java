package io.sluice.dispatch;

import static io.sluice.dispatch.Simulation.MS;
import static io.sluice.dispatch.Simulation.SECOND;
import static io.sluice.dispatch.Simulation.function;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.dispatch.Simulation.Reaction;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.queue.Batch;
import io.sluice.queue.BatchState;
import io.sluice.queue.ItemState;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link SimulationSoakTest} tries new seeds. */
class PromisesSimulationTest {
    static LongStream seeds() {
        return LongStream.range(0, 25);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void thePromisesHoldThroughFaultsAndAnOperatorsActions(long seed) {
        new SimulatedNight(seed, SimulatedNight.RULES).runAndCheck();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theyHoldWithPermitsAReserveAndAWindow(long seed) {
        new SimulatedNight(seed, SimulatedNight.RULES)
                .withBudget(SimulatedNight.WITHIN_THE_COOLDOWN)
                .runAndCheck();
    }

    @Test
    void aHolderThatWorksOnPastItsCooldownIsCaught() {
        assertThatThrownBy(() -> seeds().forEach(seed -> new SimulatedNight(seed, SimulatedNight.RULES)
                        .withBudget(100 * SECOND)
                        .runAndCheck()))
                .hasMessageContaining("calls open with permits");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"retryOn\": [408], \"failedWhen\": {\"path\": \"/status\", \"in\": [\"REJECTED\"]}}",
                "{\"failedWhen\": {\"path\": \"/status\", \"in\": [\"REJECTED\", \"PENDING\"]}}"
            })
    void takingA408OrAPendingAnswerForUnpaidIsCaught(String wrongRules) {
        assertThatThrownBy(() -> seeds().forEach(seed -> new SimulatedNight(seed, wrongRules).runAndCheck()))
                .isInstanceOf(AssertionError.class)
                .hasMessageFindingMatch("payments for|calls open");
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 100})
    void theLateResultsOfARunnerThatWasTakenForDeadLeaveNothingUnknown(int callMillis) {
        Simulation sim =
                new Simulation(1, 4, null, (_, _) -> new Reaction(new Outcome.Succeeded(Reply.NONE), callMillis * MS));
        String id = sim.submit(400, function(1, false));
        sim.runUntil(() -> sim.sent.size() >= 30);
        sim.runFor(MS);

        sim.cutOff(SECOND);
        sim.runFor(500 * MS);
        assertThat(sim.batches.get(id).counts().unknown()).isBetween(4, 8);
        sim.runToTheEnd();

        assertThat(sim.batches.get(id).counts().succeeded()).isEqualTo(400);
        assertThat(sim.sent).hasSize(400);
    }

    @ParameterizedTest
    @CsvSource({"pause, false", "pause, true", "cancel, true"})
    void aStopHoldsWhenALateResultQueuesAnItemOfABatchThatHadEnded(String stop, boolean afterTheEnd) {
        Iterator<Outcome> outcomes = List.<Outcome>of(
                        new Outcome.NeverSent("Refused."), new Outcome.Succeeded(Reply.NONE))
                .iterator();
        Simulation sim = new Simulation(1, 4, null, (_, _) -> new Reaction(outcomes.next(), 5 * MS));
        String id = sim.submit(1, function(1, false));
        sim.runUntil(() -> !sim.sent.isEmpty());
        if (!afterTheEnd) {
            sim.api.post("/batches/" + id + "/" + stop).expect(200);
        }
        sim.cutOff(SECOND);
        sim.runFor(500 * MS);
        if (afterTheEnd) {
            sim.api.post("/batches/" + id + "/" + stop).expect(200);
        }
        assertThat(sim.batches.get(id)).returns(BatchState.FAILED, Batch::state).returns(null, Batch::pausedReason);

        sim.runToTheEnd();

        assertThat(sim.sent).hasSize(1);
        assertThat(sim.batches.get(id).state()).isEqualTo(BatchState.PAUSED);
        sim.batches.resume(id);
        sim.wake();
        sim.runToTheEnd();
        assertThat(sim.batches.get(id).state()).isEqualTo(BatchState.SUCCEEDED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"pause", "cancel"})
    void aRetryUndoesAStopThatCameAfterTheEnd(String stop) {
        Simulation sim = new Simulation(1, 4, null, (_, _) -> new Reaction(new Outcome.Succeeded(Reply.NONE), 5 * MS));
        String id = sim.submit(1, function(1, false));
        sim.runUntil(() -> !sim.sent.isEmpty());
        sim.crash();
        sim.runToTheEnd();
        sim.api.post("/batches/" + id + "/" + stop).expect(200);

        Retries.retry(sim, id, ItemState.UNKNOWN);
        sim.wake();
        sim.runToTheEnd();

        assertThat(sim.batches.get(id).state()).isEqualTo(BatchState.SUCCEEDED);
    }

    @Test
    void aLateResultNeverQueuesAnItemThatWasReplacedMeanwhile() {
        Simulation sim = new Simulation(1, 4, null, (_, _) -> new Reaction(new Outcome.NeverSent("Refused."), 5 * MS));
        sim.api.patch("/pools/" + sim.pool, "{\"itemKey\": \"{Ref}\"}").expect(200);
        String batch = "{\"pool\": \"%s\", \"function\": %s, \"maxAttempts\": %d, \"items\": [{\"Ref\": \"A\"}]}";
        String first = sim.api
                .post("/batches", batch.formatted(sim.pool, function(1, false), 5))
                .expect(202)
                .text("/id");
        sim.wake();
        sim.runUntil(() -> !sim.sent.isEmpty());
        sim.cutOff(SECOND);
        sim.runFor(500 * MS);

        sim.api
                .post("/batches/" + first + "/resolve", "{\"indexes\": [0], \"state\": \"failed\"}")
                .expect(200);
        String second = sim.api
                .post("/batches", batch.formatted(sim.pool, function(1, false), 1))
                .expect(202)
                .text("/id");
        sim.wake();
        sim.runFor(10 * SECOND);

        assertThat(sim.batches.get(first).counts().failed()).isOne();
        assertThat(sim.api.get("/batches/" + first + "/items/0").text("/replacedBy/batch"))
                .isEqualTo(second);
        assertThat(sim.sent).filteredOn(call -> call.isOf(first)).hasSize(1);
        sim.api.delete("/pools/" + sim.pool + "?force=true").expect(204);
    }

    @Test
    void aRateGoesOnAfterTheClockWasSetBack() {
        Simulation sim = new Simulation(1, 4, "10/s", (_, _) -> new Reaction(new Outcome.Succeeded(Reply.NONE), MS));
        sim.changeRow(pool -> pool.boundBatches(4, (Simulation.now() + 600 * SECOND) / 1_000));
        sim.crash();
        sim.submit(10, function(1, false));

        sim.runFor(3 * SECOND);

        assertThat(sim.sent).hasSize(10);
    }
}
