package io.sluice.dispatch;

import static io.sluice.dispatch.Simulation.MS;
import static io.sluice.dispatch.Simulation.SECOND;
import static io.sluice.dispatch.Simulation.function;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.common.Caller;
import io.sluice.dispatch.Simulation.Reaction;
import io.sluice.dispatch.Simulation.Sent;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.function.http.Answers;
import io.sluice.queue.BatchState;
import io.sluice.queue.ItemState;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LockHoldersSimulationTest {
    private static final Outcome PAID = new Outcome.Succeeded(Reply.NONE);
    private static final long CALL = 100 * MS;

    private final Answers answers = new Answers("{\"retryOn\": [408]}");

    private static Simulation answering(int limit, Function<Job, Outcome> outcome) {
        return new Simulation(1, limit, null, (job, _) -> new Reaction(outcome.apply(job), CALL));
    }

    private static String submit(Simulation sim, int holders, int items, IntFunction<String> key) {
        String keys = IntStream.range(0, items).mapToObj(key).collect(joining("\", \"", "[\"", "\"]"));
        return sim.submitJson("\"items\": %s, \"function\": %s, \"lockKey\": \"%s/{item}\", \"lockHolders\": %d"
                .formatted(keys, function(1, false), sim.pool, holders));
    }

    private static int peak(List<Sent> calls) {
        return 1 + calls.stream().mapToInt(call -> call.open().size()).max().orElseThrow();
    }

    private static long rounds(Simulation sim) {
        return 1 + (sim.sent.getLast().at() - sim.sent.getFirst().at()) / CALL;
    }

    @Test
    void aHotKeyKeepsAllItsHoldersBusyAlsoAfterARetryOfAllItsItems() {
        Simulation sim = answering(16, job -> job.call().attempt() == 1 ? answers.judge(400, "") : PAID);
        String id = submit(sim, 4, 120, _ -> "hot");
        sim.runToTheEnd();
        assertThat(peak(sim.sent)).isEqualTo(4);
        assertThat(rounds(sim)).isEqualTo(30);
        sim.sent.clear();

        Retries.retry(sim, id, ItemState.FAILED);
        sim.wake();
        sim.runFor(CALL / 2);
        assertThat(sim.itemsWaitingForKeys()).isZero();
        sim.runToTheEnd();

        assertThat(sim.batches.get(id).state()).isEqualTo(BatchState.SUCCEEDED);
        assertThat(peak(sim.sent)).isEqualTo(4);
        assertThat(rounds(sim)).isEqualTo(30);
    }

    @Test
    void itemsThatAreRetriedOneByOneDoNotQueueUpForAKeyThatTheirBatchFills() {
        Simulation sim = answering(16, job -> job.call().attempt() == 1 ? answers.judge(400, "") : PAID);
        String id = submit(sim, 4, 12, _ -> "hot");
        sim.runToTheEnd();

        sim.sent.clear();
        for (int index = 0; index < 12; index++) {
            sim.api
                    .post("/batches/" + id + "/retry", "{\"indexes\": [" + index + "]}")
                    .expect(200);
        }
        sim.wake();
        sim.runFor(CALL / 2);
        assertThat(sim.itemsWaitingForKeys()).isZero();
        sim.runToTheEnd();
        assertThat(sim.batches.get(id).state()).isEqualTo(BatchState.SUCCEEDED);
        assertThat(rounds(sim)).isEqualTo(3);
    }

    @Test
    void itemsThatWaitForARetryOrAreUnknownLeaveTheirSharesToOthers() {
        Simulation sim = answering(8, job -> switch (job.call().index()) {
            case 0, 1 -> new Outcome.Undecided(new Reply(202, null, false), "202");
            case 2, 3 -> answers.judge(408, "");
            default -> PAID;
        });
        String id = submit(sim, 2, 20, _ -> "hot");

        sim.runFor(16 * CALL);

        assertThat(sim.batches.get(id).counts().succeeded()).isEqualTo(16);
        assertThat(peak(sim.sent)).isEqualTo(2);
    }

    @Test
    void aHotKeyOvertakesNoOtherWhenSlotsAreFew() {
        Simulation sim = answering(2, _ -> PAID);
        submit(sim, 2, 40, i -> i % 2 == 0 ? "hot" : "cold" + i);

        sim.runToTheEnd();

        assertThat(sim.sent.stream().map(call -> call.job().call().index()).toList())
                .hasSize(40)
                .isSorted();
    }

    @Test
    void itemsGoOnWhenThoseThatWaitedForTheKeyAreCancelled() {
        Simulation sim = answering(8, _ -> PAID);
        sim.api.post("/locks/" + sim.pool + "/hot", "{\"ttl\": \"2s\"}").expect(201);
        String id = submit(sim, 2, 10, _ -> "hot");
        sim.runFor(SECOND);

        sim.batches.cancel(id, List.of(0, 1), Caller.UNRESTRICTED);
        sim.wake();
        sim.runToTheEnd();

        assertThat(sim.batches.get(id).counts().succeeded()).isEqualTo(8);
        assertThat(rounds(sim)).isEqualTo(4);
    }
}
