package io.sluice.batch;

import static io.sluice.testing.TestPool.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.queue.BatchId;
import io.sluice.queue.KeptKeys;
import io.sluice.queue.Sweeper;
import io.sluice.store.Row;
import io.sluice.store.Store;
import io.sluice.testing.Answer;
import io.sluice.testing.Backend;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ItemKeyTest extends BankContract {
    @Test
    void aTakenKeyIsRefusedByItsFirstLineAndNothingIsStored() {
        open(KEYED);
        String first = runRows("A,10", "B,500", "C,10", "D,10");

        for (String query : List.of("", "&dryRun=true")) {
            Answer refusal = upload(query, csv("N,10", "B,10", " A ,10", "C,10", "D,10"))
                    .expectProblem(409, "duplicate-item", "line 3", "\"B\"", id(first), "unknown", "resolve");
            assertThat(List.of(refusal.text("/line"), refusal.text("/key"), refusal.text("/batch")))
                    .containsExactly("3", "B", id(first));
            upload(query, csv("N,10", "M,10", "N,20")).expectProblem(409, "duplicate-item", "line 4", "also on line 2");
            upload(query, csv("N,10", ",10")).expectProblem(400, "invalid-request", "line 3", "itemKey is empty");
        }
        pool.offer("[{\"Ref\": \"A\\u00a0\", \"Amount\": 1}]").expectProblem(409, "duplicate-item", "has succeeded");

        runRows("N,10", "M,10");
        assertThat(paid).containsExactly("A", "C", "D", "N", "M");
    }

    @Test
    void aLargeUploadIsCheckedWholeAndARefusedOneLeavesItsKeysFree() {
        open(KEYED);
        String[] rows =
                IntStream.range(0, 34_000).mapToObj(row -> "R" + row + ",10").toArray(String[]::new);
        hold(csv("R33000,10"));

        upload("", csv(rows)).expectProblem(409, "duplicate-item", "line 33002", "queued");
        rows[33_000] = "R17,20";
        upload("&dryRun=true", csv(rows)).expectProblem(409, "duplicate-item", "line 33002", "also on line 19");

        String stored = hold(csv(Arrays.copyOf(rows, 3_000)));
        assertThat(api.get("/items?pool=%s&key=R2999".formatted(pool.name))
                        .json()
                        .get("items")
                        .findValuesAsString("batch"))
                .containsExactly(id(stored));
    }

    @Test
    void skipLeavesOutOnlyWhatSucceededWithTheSameValues() {
        open(KEYED);
        String first = runRows("A,10,May", "B,0", "C,10", "D,500");

        upload("&onDuplicate=skip", csv("A,10", "C,11")).expectProblem(409, "duplicate-item", "line 3", "\"C\"");
        upload("&onDuplicate=skip", csv("A,10", "D,500")).expectProblem(409, "duplicate-item", "line 3", "unknown");
        String file = csv("A,10,June", "B,10", "C,10", "E,10");
        Answer dryRun = upload("&onDuplicate=skip&dryRun=true", file).expect(200);
        Answer second = api.get(run("&onDuplicate=skip", file));

        for (Answer answer : List.of(dryRun, second)) {
            assertThat(answer.number("/total")).isEqualTo(2);
            assertThat(answer.json().get("skipped").findValuesAsString("line")).containsExactly("2", "4");
            assertThat(answer.text("/skipped/1/reason")).contains("\"C\"", "item 2", id(first));
        }
        assertThat(item(first, 1).number("/replacedBy/index")).isZero();
        assertThat(api.get(first + "/items.csv").body().lines().filter(row -> row.contains("Replaced")))
                .singleElement()
                .asString()
                .startsWith("B,")
                .contains("Replaced by item 0 of batch " + second.text("/id"));
        assertThat(api.get("/items?pool=%s&key=E".formatted(pool.name)).number("/items/0/index"))
                .isOne();
        assertThat(paid).containsExactly("A", "C", "B", "E");
    }

    @Test
    void charactersOfNoWidthAroundAKeyDoNotCount() {
        open(KEYED);
        runRows("A,10");

        upload("", csv("\u200EA\u200B,10")).expectProblem(409, "duplicate-item");
    }

    @Test
    void aRowThatIsNotSkippedIsToldWhereItDiffers() {
        open(KEYED);
        runRows("A,10");

        upload("&onDuplicate=skip", csv("A,11,new")).expectProblem(409, "duplicate-item", "differs in \"Amount\"");
    }

    @Test
    void aFileThatIsSkippedWholeIsAnEmptyBatchThatEnds() {
        open(KEYED);
        runRows("A,10");
        try (Backend receiver = new Backend()) {
            String empty = run("&onDuplicate=skip&callbackUrl=" + receiver.url(), csv("A,10,again"));

            assertThat(api.get(empty).text("/state")).isEqualTo("succeeded");
            assertThat(pool.items(empty)).isEmpty();
            api.post(empty + "/retry").expect(200);
            eventually(() -> receiver.requests().size() == 1);
            deleteAndSweep(empty);
        }
    }

    @Test
    void whereTheWholeItemIsSentEveryValueCounts() {
        pool.put("\"limit\": 1" + KEYED, "\"headers\": {\"Reference\": \"{Ref}\"}");
        runRows("A,10,May");

        upload("&onDuplicate=skip", csv("A,11,May")).expectProblem(409, "duplicate-item");
        assertThat(api.get(run("&onDuplicate=skip", "Memo,Ref,Amount\nMay,A,10\n"))
                        .number("/total"))
                .isZero();
    }

    @Test
    void keysOutlastTheirBatchAndTheirPoolButNoTextDoes() {
        open(KEYED);
        String first = runRows("payee-a,10", "payee-b,0", "payee-c,500");
        deleteAndSweep(first);
        api.delete(pool.path).expect(204);
        server.bean(Sweeper.class).sweep();
        server.bean(KeptKeys.class).purge();
        open(KEYED);

        upload("", csv("payee-a,10")).expectProblem(409, "duplicate-item", "deleted batch " + id(first));
        upload("", csv("payee-c,10")).expectProblem(409, "duplicate-item", "unknown");
        upload("&onDuplicate=skip", csv("payee-a,11")).expectProblem(409, "duplicate-item");
        assertThat(api.get("/items?pool=%s&key=payee-a".formatted(pool.name))
                        .json()
                        .get("items"))
                .isEmpty();
        List<byte[]> kept = server.bean(Store.class)
                .read(sql -> sql.list(
                        "SELECT entries FROM key_blocks UNION ALL SELECT compared_fields FROM keyed_batches",
                        Row::bytes));
        assertThat(kept).isNotEmpty().noneMatch(bytes -> new String(bytes, UTF_8).contains("payee"));

        String second = run("&onDuplicate=skip", csv("payee-a,10", "payee-b,10"));
        assertThat(hasFailedBefore(second, 0)).isTrue();
        assertThat(paid).containsExactly("payee-a", "payee-b");
    }

    @Test
    void aKeyRunsOutOnlyOnceItsItemIsSettledAndItsRoomIsThenFreed() {
        open(KEYED + ", \"itemKeyRetention\": \"5s\"");
        String first = runRows("A,202", "B,500");
        String deleted = runRows("C,10");
        deleteAndSweep(deleted);
        server.store().advanceClock(Duration.ofSeconds(6));
        upload("", csv("B,10")).expectProblem(409, "duplicate-item", "unknown");
        server.bean(KeptKeys.class).purge();

        assertThat(server.store().rowsIn("key_blocks WHERE pool = '" + pool.name + "'"))
                .isEqualTo(2);
        assertThat(server.store()
                        .rowsIn("kept_items WHERE id / 16777216 = "
                                + BatchId.parse(id(deleted)).number()))
                .isZero();

        runRows("A,10", "C,10");
        api.post(
                        first + "/resolve",
                        "{\"indexes\": [0], \"from\": \"succeeded\", \"state\": \"failed\", \"retry\": true}")
                .expectProblem(409, "item-not-correctable", "replacedBy");

        api.post(first + "/resolve", "{\"indexes\": [1], \"state\": \"succeeded\"}")
                .expect(200);
        upload("", csv("B,10")).expectProblem(409, "duplicate-item", "has succeeded");
    }

    @Test
    void aRunningOrConfirmingItemTakesItsKeyThoughItsBatchIsCancelled() {
        open(
                KEYED,
                "\"confirm\": {\"url\": \"%s/ask/{Ref}\", \"every\": \"1h\", \"successWhen\": {\"status\": [200]}}"
                        .formatted(pool.backend.url()));
        String confirming = upload("", csv("C,202")).expect(202).header("Location");
        eventually(() -> item(confirming, 0).text("/state").equals("confirming"));
        upload("", csv("C,10")).expectProblem(409, "duplicate-item", "confirming");
        api.post(confirming + "/cancel").expect(200);
        upload("", csv("C,10")).expectProblem(409, "duplicate-item", "unknown");

        pool.holdCalls();
        String running = upload("", csv("A,10")).expect(202).header("Location");
        pool.awaitOpen(1);
        api.post(running + "/cancel").expect(200);
        upload("", csv("A,11")).expectProblem(409, "duplicate-item", "running");
        pool.answerAll();
    }

    @Test
    void aChangedTemplateAppliesAtOnceAndOldKeysStayTaken() {
        open("");
        pool.outcome(pool.submit("[{\"Ref\": \"A\", \"Amount\": 10}]"));
        upload("&onDuplicate=skip", csv("A,10")).expectProblem(400, "invalid-request", "itemKey");
        api.get("/items?pool=%s&key=A".formatted(pool.name)).expectProblem(400, "invalid-request", "no itemKey");
        for (String bad : List.of(
                "\"itemKey\": \"Ref\"",
                "\"itemKey\": 5",
                "\"itemKey\": \"{secret:a}\"",
                "\"itemKeyRetention\": \"0s\"")) {
            api.patch(pool.path, "{" + bad + "}").expectProblem(400, "invalid-request", "itemKey");
        }

        Answer patched = api.patch(pool.path, "{\"itemKey\": \"{Ref}\"}").expect(200);
        assertThat(List.of(patched.text("/itemKey"), patched.text("/itemKeyRetention")))
                .containsExactly("{Ref}", "90d");
        pool.outcome(pool.submit("[{\"Ref\": \"B\", \"Amount\": 10}]"));
        api.patch(pool.path, "{\"itemKey\": \"{Memo}\"}").expect(200);
        pool.offer("[{\"Ref\": \"X\", \"Memo\": \"B\", \"Amount\": 10}]").expectProblem(409, "duplicate-item");
        api.patch(pool.path, "{\"itemKey\": null}").expect(200);
        pool.submit("[{\"Ref\": \"B\", \"Amount\": 10}]");
    }

    @Test
    void aLookUpGivesEveryAttemptNewestFirst() {
        open(KEYED);
        String first = runRows("X,10", "P 1/é,0");
        String second = runRows("P 1/é,10");
        String path = "/items?pool=%s&key=%s".formatted(pool.name, URLEncoder.encode("P 1/é", UTF_8));

        Answer newest = api.get(path + "&limit=1").expect(200);
        Answer older = api.get(path + "&limit=1&after=" + newest.text("/next")).expect(200);

        assertThat(List.of(newest.text("/items/0/batch"), newest.text("/items/0/state")))
                .containsExactly(id(second), "succeeded");
        assertThat(List.of(
                        older.text("/items/0/batch"),
                        older.text("/items/0/index"),
                        older.text("/items/0/replacedBy/batch")))
                .containsExactly(id(first), "1", id(second));
        assertThat(older.json().get("next").isNull()).isTrue();
        api.get("/items?pool=" + pool.name).expect(400);
        api.get("/items?pool=none&key=A").expectProblem(404, "pool-not-found");
    }
}
