package io.sluice.batch;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Backend;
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
