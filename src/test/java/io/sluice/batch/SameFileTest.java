package io.sluice.batch;

import static io.sluice.testing.Workbook.TYPE;
import static io.sluice.testing.Workbook.textRow;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Backend;
import io.sluice.testing.Workbook;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SameFileTest extends BankContract {
    @Test
    void theSameBytesAreRefusedUnlessAskedForOrRepeated() {
        open("");
        String file = csv("A,10", "B,0");
        Batches keyed = new Batches(api, pool.name).with("Idempotency-Key", pool.name);
        String first = keyed.upload(Batches.CSV, "&wait=60s", file).expect(200).header("Location");

        assertThat(upload("", file)
                        .expectProblem(409, "duplicate-batch", id(first), "allowDuplicate=true")
                        .text("/batch"))
                .isEqualTo(id(first));
        upload("&dryRun=true", file).expectProblem(409, "duplicate-batch", id(first));
        assertThat(keyed.upload(Batches.CSV, "", file).expect(200).header("Location"))
                .isEqualTo(first);
        keyed.upload(Batches.CSV, "&dryRun=true", file).expect(200);
        assertThat(paid).containsExactly("A");

        String second = run("&allowDuplicate=true", file);
        assertThat(paid).containsExactly("A", "A");
        assertThat(item(first, 1).json().has("replacedBy")).isFalse();

        api.delete(first).expect(204);
        api.delete(second).expect(204);
        run("", file);
        assertThat(paid).hasSize(3);
    }

    @Test
    void onlyFunctionsThatARepeatWouldHarmAreGuarded() {
        String http = "{\"type\":\"http\",\"url\":\"" + pool.backend.url() + "\",";
        Map<String, Integer> secondAnswers = Map.of(
                Batches.ECHO,
                202,
                http + "\"method\":\"GET\"}",
                202,
                http + "\"method\":\"PUT\",\"idempotent\":true}",
                202,
                http + "\"method\":\"PATCH\"}",
                409,
                http + "\"idempotent\":true}",
                409);
        secondAnswers.forEach((function, status) -> {
            Batches batches = Batches.inNewPool(api, function).paused();
            batches.upload(Batches.NDJSON, "", "{\"a\":1}\n").expect(202);
            batches.upload(Batches.NDJSON, "", "{\"a\":1}\n").expect(status);
            api.delete("/pools/" + batches.pool() + "?force=true").expect(204);
        });
    }

    @Test
    void aFileOfWhichNothingWasAppliedGoesAgainAndReplacesItsItems() {
        open("");
        String file = csv("A,10", "B,10");
        pool.backend.behave(_ -> Backend.Response.status(422));
        String first = run("", file);
        String second = run("", file);
        pool.backend.behave(this::bank);
        // The earlier items have no keys, so they are still known only by their place.
        api.patch(pool.path, "{\"itemKey\": \"{Ref}\"}").expect(200);
        String third = run("", file);

        assertThat(item(first, 1).text("/replacedBy/batch")).isEqualTo(id(second));
        assertThat(item(second, 1).text("/replacedBy/batch")).isEqualTo(id(third));
        assertThat(hasFailedBefore(third, 0)).isTrue();
        assertThat(api.post(first + "/retry").expect(200).number("/counts/failed"))
                .isEqualTo(2);
        assertThat(api.post(second + "/retry").expect(200).number("/counts/failed"))
                .isEqualTo(2);
        assertThat(paid).containsExactly("A", "B");
    }

    @Test
    void aFileWhoseFailedRowsWereSentFromAnExportIsRefused() {
        open("");
        String file = csv("A,0");
        String first = run("", file);
        run("", export(first, "failed").replace("A,0", "A,10"));

        upload("", file).expectProblem(409, "duplicate-batch", id(first), "sent again since");
    }

    @Test
    void eachSheetOfAWorkbookIsAFileOfItsOwn() {
        open("");
        String header = textRow("Ref", "Amount");
        byte[] book = new Workbook()
                .sheet("Pay", header, textRow("A", "0"))
                .sheet("June", header, textRow("B", "10"))
                .sheet("July", header, textRow("C", "10"))
                .bytes();
        Batches batches = new Batches(api, pool.name);
        String pay =
                batches.upload(TYPE, "&wait=60s&sheet=Pay", book).expect(200).header("Location");
        batches.upload(TYPE, "&wait=60s&sheet=June", book).expect(200);
        batches.upload(TYPE, "&wait=60s&sheet=July", book).expect(200);

        assertThat(item(pay, 0).json().has("replacedBy")).isFalse();
        batches.upload(TYPE, "&sheet=june", book).expectProblem(409, "duplicate-batch");
        byte[] single = new Workbook().sheet("Only", header, textRow("D", "10")).bytes();
        batches.upload(TYPE, "&wait=60s", single).expect(200);
        batches.upload(TYPE, "&sheet=Only", single).expectProblem(409, "duplicate-batch");
        assertThat(paid).containsExactly("B", "C", "D");
    }

    @Test
    void aFileWhoseRowsHaveShiftedIsRefusedUntilItsBatchIsDeleted() {
        open("");
        String file = csv("A,0") + "Amount,Ref,Memo\n0,B,\n";
        String first = hold(file);
        api.post(first + "/cancel").expect(200);

        for (String query : List.of("", "&dryRun=true", "&allowDuplicate=true")) {
            upload("&headerLine=3" + query, file).expectProblem(409, "duplicate-batch", id(first), "delete it");
        }
        api.delete(first).expect(204);
        run("&headerLine=3", file);
    }

    @Test
    void rowsThatAreSkippedShiftNoReplacement() {
        open("");
        String file = csv("A,10", "B,10");
        String first = hold(file);
        api.post(first + "/cancel").expect(200);
        api.patch(pool.path, "{\"itemKey\": \"{Ref}\"}").expect(200);
        runRows("A,10");

        upload("&onDuplicate=skip", file).expectProblem(409, "duplicate-batch", id(first), "other rows");
        upload("&onDuplicate=skip&dryRun=true", file).expectProblem(409, "duplicate-batch", id(first));
    }

    @Test
    void aFileWithoutItsTotalsRowStillReplacesItsItems() {
        open("");
        String file = csv("A,1", "B,2", "Total,3");
        String first = upload("&asIs=true&startAt=2999-01-01T00:00:00Z", file)
                .expect(202)
                .header("Location");
        api.post(first + "/cancel").expect(200);

        String second = run("&totalsRow=true", file);

        assertThat(item(first, 1).text("/replacedBy/batch")).isEqualTo(id(second));
        assertThat(item(first, 2).json().has("replacedBy")).isFalse();
    }

    @Test
    void allowDuplicateStillReplacesWhatFailedWhole() {
        open("");
        String file = csv("A,10", "B,10");
        run("", file);
        pool.backend.behave(_ -> Backend.Response.status(422));
        String failed = run("&allowDuplicate=true", file);
        String ofA = run("", export(failed, "failed").lines().limit(2).collect(joining("\n", "", "\n")));
        pool.backend.behave(this::bank);

        String again = run("&allowDuplicate=true", file);

        assertThat(item(failed, 0).text("/replacedBy/batch")).isEqualTo(id(ofA));
        assertThat(item(failed, 1).text("/replacedBy/batch")).isEqualTo(id(again));
        assertThat(api.post(failed + "/retry").expect(200).number("/counts/failed"))
                .isEqualTo(2);
    }

    @Test
    void aCancelledBatchCountsWhileItsCallRuns() {
        open("");
        pool.holdCalls();
        String file = csv("A,10", "B,10");
        String first = upload("", file).expect(202).header("Location");
        pool.awaitOpen(1);
        api.post(first + "/cancel").expect(200);

        upload("", file).expectProblem(409, "duplicate-batch", id(first));
        pool.answerAll();
    }

    @Test
    void ofUploadsThatRaceOneIsStored() {
        open("");
        api.post(pool.path + "/pause").expect(200);
        String file =
                csv(IntStream.range(0, 5_000).mapToObj(row -> "R" + row + ",10").toArray(String[]::new));

        List<CompletableFuture<Answer>> answers =
                Stream.generate(() -> api.async(_ -> upload("", file))).limit(4).toList();

        assertThat(answers.stream().map(answer -> answer.join().status()))
                .containsExactlyInAnyOrder(202, 409, 409, 409);
        assertThat(api.get(pool.path).number("/queued")).isEqualTo(5_000);
    }
}
