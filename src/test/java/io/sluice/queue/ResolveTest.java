package io.sluice.queue;

import static io.sluice.testing.TestPool.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.PoolContract;
import io.sluice.testing.TestPool;
import org.junit.jupiter.api.Test;

class ResolveTest extends PoolContract {
    /** Each item is its lock key, and the first call of the first item is left in doubt. */
    private String submitWithTheFirstInDoubt(String items, String ordered) {
        pool.put("\"limit\": 1");
        pool.backend.behave(call -> call.index() == 0 && call.attempt() == 1 ? Response.status(500) : Response.OK);
        String batch = pool.submit(items, "\"lockKey\": \"" + pool.name + "/{item}\"", "\"ordered\": " + ordered);
        pool.outcome(batch);
        return batch;
    }

    private Answer resolve(String batch, String members) {
        return api.post(batch + "/resolve", ("{" + members + "}").replace('\'', '"'));
    }

    @Test
    void anUnknownItemHoldsBackItsKeyUntilItIsRetried() {
        String batch = submitWithTheFirstInDoubt("[7, 7, 8, 7, 8]", "null");

        assertThat(api.get(batch).text("/state")).isEqualTo("paused");
        assertThat(api.get(batch).text("/pausedReason")).contains("unknown", "lockKey");
        assertThat(api.get("/batches?state=paused&pool=" + pool.name).json().get("batches"))
                .hasSize(1);
        pool.awaitWaitingOn("batch-paused");
        assertThat(api.post(batch + "/resume").text("/state")).isEqualTo("paused");
        assertThat(pool.indexesSent()).containsExactly(0, 2, 4);

        api.post(batch + "/retry", "{\"states\": [\"unknown\"]}").expect(200);

        assertThat(pool.outcome(batch).text("/state")).isEqualTo("succeeded");
        assertThat(pool.indexesSent()).containsExactly(0, 2, 4, 0, 1, 3);
    }

    @Test
    void anItemThatIsResolvedAndRetriedKeepsItsPlaceAndItsKey() {
        String batch = submitWithTheFirstInDoubt("[7, 7, 7]", "true");

        resolve(batch, "'indexes': [0], 'state': 'failed', 'retry': true").expect(200);

        assertThat(pool.outcome(batch).text("/state")).isEqualTo("succeeded");
        assertThat(pool.indexesSent()).containsExactly(0, 0, 1, 2);
        assertThat(pool.backend.requests().subList(0, 2).stream()
                        .map(call -> call.header("Idempotency-Key"))
                        .distinct())
                .hasSize(1);
    }

    @Test
    void settlingTheItemLiftsThatPauseAndNoOther() {
        String batch = submitWithTheFirstInDoubt("[7, 7]", "true");
        api.post(batch + "/pause").expect(200);

        assertThat(resolve(batch, "'indexes': [0], 'state': 'succeeded'").text("/pausedReason"))
                .isEqualTo("Paused on request.");

        api.post(batch + "/resume").expect(200);
        assertThat(pool.outcome(batch).text("/state")).isEqualTo("succeeded");
    }

    @Test
    void anUnorderedBatchGoesOnPastAnUnknownItem() {
        String batch = submitWithTheFirstInDoubt("[7, 7]", "false");

        assertThat(pool.states(batch)).containsExactly("unknown", "succeeded");
        pool.offer("[1]", "\"ordered\": true").expectProblem(400, "invalid-request", "lockKey");
    }

    @Test
    void anItemOfACancelledBatchCanBeResolvedAndRetried() {
        String batch = submitWithTheFirstInDoubt("[7, 7]", "true");
        api.post(batch + "/cancel").expect(200);

        resolve(batch, "'indexes': [0], 'state': 'failed', 'retry': true").expect(200);

        pool.outcome(batch);
        assertThat(pool.states(batch)).containsExactly("succeeded", "cancelled");
    }

    @Test
    void onlyAPersonsWordOrA202CanBeCorrected() {
        pool.put("\"limit\": 1");
        pool.backend.behave(call -> Response.status(call.attempt() > 1 ? 200 : Integer.parseInt(call.body())));
        String batch = pool.submit("[500, 202, 200, 400]");
        pool.outcome(batch);
        resolve(batch, "'indexes': [0], 'state': 'failed'").expect(200);

        resolve(batch, "'indexes': [0], 'state': 'succeeded'").expectProblem(409, "item-not-unknown", "from");
        resolve(batch, "'indexes': [0, 3], 'state': 'succeeded', 'from': 'failed'")
                .expectProblem(409, "item-not-correctable", "Item 3");
        resolve(batch, "'indexes': [1, 2], 'state': 'failed', 'from': 'succeeded'")
                .expectProblem(409, "item-not-correctable", "Item 2");
        resolve(batch, "'indexes': [0], 'state': 'succeeded', 'retry': true")
                .expectProblem(400, "invalid-request", "retry");
        resolve(batch, "'indexes': [0], 'state': 'failed', 'from': 'queued'")
                .expectProblem(400, "invalid-request", "from");
        assertThat(pool.states(batch)).containsExactly("failed", "succeeded", "succeeded", "failed");

        resolve(batch, "'indexes': [0], 'state': 'succeeded', 'from': 'failed'").expect(200);
        resolve(batch, "'indexes': [1], 'state': 'failed', 'from': 'succeeded', 'retry': true")
                .expect(200);

        pool.outcome(batch);
        assertThat(pool.states(batch)).containsExactly("succeeded", "succeeded", "succeeded", "failed");
        assertThat(pool.indexesSent()).containsExactly(0, 1, 2, 3, 1);
        resolve(batch, "'indexes': [1], 'state': 'failed', 'from': 'succeeded'")
                .expectProblem(409, "item-not-correctable", "Item 1");
    }

    @Test
    void aRepeatUnderTheSameIdempotencyKeyDoesNotJudgeTheNextAttempt() {
        pool.put("\"limit\": 1");
        pool.backend.behave(_ -> Response.status(500));
        String batch = pool.submit(1);
        Api keyed = api.with("Idempotency-Key", "asked-the-bank");

        for (int round = 0; round < 2; round++) {
            pool.outcome(batch);
            keyed.post(batch + "/resolve", "{\"indexes\": [0], \"state\": \"failed\", \"retry\": true}")
                    .expect(200);
        }

        assertThat(pool.outcome(batch).number("/counts/unknown")).isEqualTo(1);
        assertThat(pool.backend.requests()).hasSize(2);
    }

    @Test
    void manyIndexesAreAllCheckedFirstAndThenChangedInSlices() {
        pool.put("\"limit\": 32");
        pool.backend.behave(call -> Response.status(call.attempt() > 1 || call.index() == 2_500 ? 200 : 202));
        String batch = pool.submit(2_501);
        pool.outcome(batch);
        String correction = "'state': 'failed', 'from': 'succeeded', 'indexes': ";

        resolve(batch, correction + TestPool.numbers(2_501))
                .expectProblem(409, "item-not-correctable", "Nothing was changed");
        assertThat(api.get(batch).number("/counts/failed")).isZero();

        assertThat(resolve(batch, correction + TestPool.numbers(2_500)).number("/counts/failed"))
                .isEqualTo(2_500);
        api.post(batch + "/retry", "{\"indexes\": " + TestPool.numbers(2_501) + "}")
                .expect(200);
        eventually(() -> api.get(batch).text("/state").equals("succeeded"));
        assertThat(pool.backend.requests()).hasSize(5_001);
    }
}
