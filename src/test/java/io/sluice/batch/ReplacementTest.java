package io.sluice.batch;

import static io.sluice.testing.TestPool.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.common.Sha256;
import io.sluice.json.Json;
import io.sluice.pool.PoolService;
import io.sluice.queue.BatchId;
import io.sluice.queue.ComparedFields;
import io.sluice.queue.KeyHash;
import io.sluice.queue.NewBatch;
import io.sluice.queue.NewItem;
import io.sluice.queue.NewKey;
import io.sluice.queue.Safeguards;
import io.sluice.queue.Skipped;
import io.sluice.queue.Submitter;
import io.sluice.testing.Answer;
import io.sluice.testing.Backend;
import java.time.Duration;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every way in which an item that was sent anew could come back to life. */
class ReplacementTest extends BankContract {
    private static final String RETRY_CANCELLED = "{\"states\": [\"cancelled\"]}";

    @Test
    void aReplacedItemIsNeitherRetriedNorCorrected() {
        open(KEYED);
        String first = runRows("A,0", "B,0", "C,500");
        api.post(first + "/resolve", "{\"indexes\": [2], \"state\": \"failed\"}")
                .expect(200);
        String second = runRows("C,10", "A,10", "N,10");
        assertThat(List.of(hasFailedBefore(second, 0), hasFailedBefore(second, 1), hasFailedBefore(second, 2)))
                .containsExactly(true, true, false);
        deleteAndSweep(second);

        assertThat(item(first, 0).json().get("replacedBy"))
                .hasToString("{\"batch\":\"" + id(second) + "\",\"index\":1}");
        api.post(first + "/retry", "{\"indexes\": [0, 1]}")
                .expectProblem(409, "duplicate-item", "Item 0", "Nothing was changed");
        for (String resolution :
                List.of("\"state\": \"succeeded\", \"from\": \"failed\"", "\"state\": \"failed\", \"retry\": true")) {
            api.post(first + "/resolve", "{\"indexes\": [2], " + resolution + "}")
                    .expectProblem(409, "item-not-correctable", "Item 2");
        }
        api.post(first + "/retry").expect(200);

        pool.outcome(first);
        assertThat(pool.items(first).stream().map(item -> item.get("attempts").asInt()))
                .containsExactly(1, 2, 1);
    }

    @Test
    void aCorrectionOrARetryTakesTheKeyBack() {
        open(KEYED);
        String first = runRows("A,500", "B,202", "C,0");
        api.post(first + "/resolve", "{\"indexes\": [0], \"state\": \"failed\"}")
                .expect(200);
        api.post(first + "/resolve", "{\"indexes\": [0], \"from\": \"failed\", \"state\": \"succeeded\"}")
                .expect(200);
        api.post(first + "/resolve", "{\"indexes\": [1], \"from\": \"succeeded\", \"state\": \"failed\"}")
                .expect(200);
        api.post(pool.path + "/pause").expect(200);
        api.post(first + "/retry", "{\"indexes\": [2]}").expect(200);

        upload("", csv("A,10")).expectProblem(409, "duplicate-item");
        upload("", csv("C,10")).expectProblem(409, "duplicate-item");
        upload("", csv("B,10")).expect(202);
    }

    @Test
    void aCancelledBatchIsRetriedWithoutItsReplacedItemsHoweverManyComeFirst() {
        open(KEYED);
        String[] rows =
                IntStream.range(0, 602).mapToObj(row -> "R" + row + ",10").toArray(String[]::new);
        String first = hold(csv(rows));
        api.post(first + "/cancel").expect(200);
        String second = hold(csv(Arrays.copyOf(rows, 600)));

        Answer retried = api.post(first + "/retry", RETRY_CANCELLED).expect(200);

        assertThat(List.of(retried.number("/counts/queued"), retried.number("/counts/cancelled")))
                .containsExactly(2L, 600L);
        assertThat(hasFailedBefore(second, 0)).isFalse();
    }

    @Test
    void anEarlierFailureIsHandedOnThroughItemsThatNeverRan() {
        open(KEYED);
        runRows("A,0");
        String second = hold(csv("A,10"));
        api.post(second + "/cancel").expect(200);

        assertThat(hasFailedBefore(hold(csv("A,11")), 0)).isTrue();
    }

    @Test
    void anExportsRowReplacesItsItemOnce() {
        open("");
        String first = runRows("A,10", "B,0", "C,0");
        String failed = export(first, "failed");
        String corrected = failed.replace("B,0", "B,10");
        String twice = corrected + corrected.lines().toList().get(1) + "\n";
        upload("", twice).expectProblem(409, "duplicate-item", "line 4", "earlier row");
        upload("&dryRun=true", corrected).expect(200);
        assertThat(item(first, 1).json().has("replacedBy")).isFalse();

        String second = run("", corrected);
        api.post(first + "/retry").expect(200);

        assertThat(item(first, 2).text("/replacedBy/batch")).isEqualTo(id(second));
        assertThat(hasFailedBefore(second, 0)).isTrue();
        for (String query : List.of("", "&dryRun=true", "&allowDuplicate=true")) {
            upload(query, failed).expectProblem(409, "duplicate-item", "line 2", id(first), "sent anew");
        }
        assertThat(pool.backend.requests()).hasSize(5);
    }

    @Test
    void aStaleExportIsRefusedUnlessItsStateIsEmptied() {
        open("");
        String first = runRows("A,0");
        String failed = export(first, "failed").replace("A,0", "A,10");
        pool.backend.behave(_ -> Backend.Response.OK);
        api.post(first + "/retry").expect(200);
        pool.outcome(first);

        upload("", failed).expectProblem(409, "duplicate-item", "succeeded", "sluice_state");
        run("", failed.replace(",failed,", ",,"));
        assertThat(item(first, 0).json().has("replacedBy")).isFalse();
        api.delete(first).expect(204);
        upload("", failed).expectProblem(409, "duplicate-item", "not kept");
    }

    @Test
    void aRowThatIsSentAnewUnderAnotherKeyKeepsItsOldOneTaken() {
        open(KEYED);
        String first = hold(csv("A,0", "B,0"));
        api.post(first + "/cancel").expect(200);
        String second =
                run("", export(first, "cancelled").replace("A,0", "A2,10").replace("B,0", "B2,0"));
        deleteAndSweep(first);

        for (String query : List.of("", "&dryRun=true")) {
            upload(query, csv("A,10")).expectProblem(409, "duplicate-item", id(second), "has succeeded");
        }
        String third = runRows("B,10");
        assertThat(item(second, 1).text("/replacedBy/batch")).isEqualTo(id(third));
        upload("", csv("B2,10")).expectProblem(409, "duplicate-item", id(third));
        assertThat(paid).containsExactly("A2", "B");
    }

    @Test
    void aSuccessorInAnotherPoolDecidesForTheOldKey() {
        open(KEYED);
        String first = runRows("A,0", "B,0");
        Batches other = Batches.inNewPool(api, Batches.ECHO).paused();
        String second = other.upload(Batches.CSV, "", export(first, "failed"))
                .expect(202)
                .header("Location");
        upload("", csv("A,10")).expectProblem(409, "duplicate-item", id(second), "is queued");
        api.post(second + "/cancel", "{\"indexes\": [1]}").expect(200);
        api.post("/pools/" + other.pool() + "/resume").expect(200);
        api.get(second + "?wait=60s").expect(200);

        for (String query : List.of("", "&dryRun=true")) {
            upload(query, csv("A,0", "B,0")).expectProblem(409, "duplicate-item", id(second), "has succeeded");
        }
        String third = runRows("B,10");
        assertThat(item(second, 1).text("/replacedBy/batch")).isEqualTo(id(third));
        deleteAndSweep(second);
        upload("", csv("A,10")).expectProblem(409, "duplicate-item", id(second), "has succeeded");
    }

    @Test
    void ofARetryAndAReplacementThatRaceOnlyOnePays() {
        open(KEYED);
        for (int round = 0; round < 10; round++) {
            String first = hold(csv("R" + round + ",10"));
            api.post(first + "/cancel").expect(200);
            String again = csv("R" + round + ",11");

            CompletableFuture<Answer> upload = api.async(_ -> upload("&startAt=2999-01-01T00:00:00Z", again));
            Answer retry = api.post(first + "/retry", RETRY_CANCELLED).expect(200);

            assertThat(upload.join().status()).isEqualTo(retry.number("/counts/cancelled") == 1 ? 202 : 409);
        }
    }

    @Test
    void aWithdrawnBatchTakesNoKeyAndReplacesNothing() {
        open(KEYED);
        String first = runRows("A,0");
        api.post(pool.path + "/pause").expect(200);
        upload("&whenFull=block&blockFor=50ms", csv("A,10", "B,10")).expectProblem(429, "pool-full");
        assertThat(item(first, 0).json().has("replacedBy")).isFalse();
        sweep(BatchId.parse(id(first)).number() + 1);

        assertThat(api.post(first + "/retry").expect(200).number("/counts/queued"))
                .isOne();
        upload("", csv("B,10")).expect(202);
    }

    @Test
    void anItemStaysReplacedIfOneOfTwoSuccessorsIsWithdrawn() {
        open("");
        String first = runRows("A,0");
        api.post(pool.path + "/pause").expect(200);
        String corrected = export(first, "failed").replace("A,0", "A,10");
        Batches other = Batches.inNewPool(api, Batches.ECHO).paused();
        CompletableFuture<Answer> blocked =
                api.async(_ -> other.upload(Batches.CSV, "&whenFull=block&blockFor=1s", corrected));
        eventually(() -> blocked.isDone() || item(first, 0).json().has("replacedBy"));
        String second = upload("&allowDuplicate=true", csv("A,0")).expect(202).header("Location");
        blocked.join().expectProblem(429, "pool-full");

        assertThat(item(first, 0).text("/replacedBy/batch")).isEqualTo(id(second));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUploadThatStallsHalfWayLosesItsKeysAndItsReplacements(boolean retryComesFirst) {
        open(KEYED);
        String first = runRows("R0,0");
        api.post(pool.path + "/pause").expect(200);
        Iterator<NewItem> stalling = IntStream.range(0, 3_000)
                .mapToObj(row -> {
                    if (row == 2_500) {
                        assertThat(item(first, 0).json().has("replacedBy")).isFalse();
                        CompletableFuture<Answer> waiting = api.async(
                                _ -> retryComesFirst ? api.post(first + "/retry") : upload("", csv("R0,10", "R1,10")));
                        server.store().advanceClock(Duration.ofSeconds(11));
                        assertThat(waiting.join().number("/counts/queued")).isEqualTo(retryComesFirst ? 1 : 2);
                    }
                    return new NewItem(Json.of("{\"Ref\": \"R" + row + "\", \"Amount\": 10}"), null);
                })
                .iterator();

        assertThatThrownBy(() -> store(stalling, 3_000)).hasMessageContaining("discarded");

        upload("", csv("R2,10")).expect(202);
        upload("", csv("R0,10", "R3,10")).expectProblem(409, "duplicate-item", "R0");
    }

    /** Goes round HTTP, which reads a whole body before it stores any of it. */
    private void store(Iterator<NewItem> items, int total) {
        List<NewKey> keys = IntStream.range(0, total)
                .mapToObj(row -> new NewKey(KeyHash.of("R" + row, Sha256.newDigest()), row, 0))
                .sorted()
                .toList();
        BatchFields fields = server.bean(QueryFields.class).read(BatchFields.class, Map.of("pool", pool.name));
        Json function = server.bean(PoolService.class).get(pool.name).function();
        NewBatch batch = fields.toBatch(
                new BatchDefinition(fields, null, null),
                total,
                Skipped.NONE,
                function,
                new Submitter(null, null),
                null);
        server.bean(BatchService.class)
                .submit(batch, items, new Safeguards(null, "{Ref}", ComparedFields.WHOLE_ITEM, keys));
    }
}
