package io.sluice.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Backend;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FindAndCancelTest extends BankContract {
    @Test
    void textIsFoundInItemsAndOutputsAsAPersonWouldWriteIt() {
        pool.backend.behave(
                call -> Backend.Response.json(call.index() == 2 ? 422 : 200, "{\"id\":\"TX-" + call.index() + "\"}"));
        pool.put("\"limit\": 4");
        String batch = pool.submit("[\"M\\u00fcller\", \"100%\", \"MÜLLER \\\"Bob\\\"\", \"a_b\", \"x' OR ''='\"]");
        pool.outcome(batch);

        Map<String, List<String>> expected = Map.of(
                "müller", List.of("0", "2"),
                "r \"bob", List.of("2"),
                "%", List.of("1"),
                "_", List.of("3"),
                "' OR '", List.of("4"),
                "tx-3", List.of("3"),
                "u00fc", List.of());
        expected.forEach((text, indexes) -> assertThat(found(batch, "q=" + URLEncoder.encode(text, UTF_8)))
                .as(text)
                .isEqualTo(indexes));
        assertThat(found(batch, "q=ller&state=failed")).containsExactly("2");
        String next = api.get(batch + "/items?q=ller&limit=1").text("/next");
        assertThat(found(batch, "q=ller&after=" + next)).containsExactly("2");
        assertThat(new Batches(api, pool.name).exportRows(batch + "/items?q=ller"))
                .hasSize(3);
        api.get(batch + "/items?q=" + "x".repeat(201)).expect(400);

        assertThat(item(batch, 4).text("/output/id")).isEqualTo("TX-4");
        api.get(batch + "/items/5").expectProblem(404, "not-found", "5 items");
        api.get(batch + "/items/-1").expect(404);
        api.get(batch + "/items/x").expect(400);
    }

    private List<String> found(String batch, String query) {
        return api.get(batch + "/items?" + query)
                .expect(200)
                .json()
                .get("items")
                .findValuesAsString("index");
    }

    @Test
    void batchesAreListedByNameAndByUnknownItems() {
        open("");
        String name = "may_" + pool.name;
        String doubtful = run("&name=" + name, csv("A,500"));
        String clean = run("&name=" + name, csv("B,10"));
        String other = run("&name=mayX" + pool.name, csv("C,500"));

        assertThat(listed("name=" + name)).containsExactly(id(clean), id(doubtful));
        assertThat(listed("name=" + name + "&state=succeeded")).containsExactly(id(clean));
        assertThat(listed("name=" + name + "&unknown=true")).containsExactly(id(doubtful));
        assertThat(listed("pool=" + pool.name + "&unknown=true")).containsExactly(id(other), id(doubtful));
        api.post(other + "/resolve", "{\"indexes\": [0], \"state\": \"failed\"}")
                .expect(200);
        assertThat(listed("pool=" + pool.name + "&unknown=true&limit=1")).containsExactly(id(doubtful));
    }

    private List<String> listed(String query) {
        return api.get("/batches?" + query).expect(200).json().get("batches").findValuesAsString("id");
    }

    @Test
    void cancelledItemsAreNotSentAndTheRestOfTheirLockKeyIs() {
        open(KEYED);
        api.post(pool.path + "/pause").expect(200);
        String batch = upload("&lockKey=" + pool.name, csv("A,10", "B,10", "C,10", "D,10"))
                .expect(202)
                .header("Location");
        api.post(batch + "/cancel", "{\"indexes\": []}").expect(400);
        api.post(batch + "/cancel", "{\"indexes\": [0, 4]}").expect(400);
        api.post(batch + "/cancel", "{\"index\": [0]}").expect(400);

        assertThat(api.post(batch + "/cancel", "{\"indexes\": [0, 2]}")
                        .expect(200)
                        .number("/counts/cancelled"))
                .isEqualTo(2);
        api.post(pool.path + "/resume").expect(200);
        pool.outcome(batch);
        api.post(batch + "/cancel", "{\"indexes\": [1]}").expect(200);

        assertThat(pool.states(batch)).containsExactly("cancelled", "succeeded", "cancelled", "succeeded");
        runRows("A,11");
        api.post(batch + "/retry", "{\"states\": [\"cancelled\"]}").expect(200);
        pool.outcome(batch);
        assertThat(paid).containsExactly("B", "D", "A", "C");
    }

    @ParameterizedTest
    @CsvSource({"200, succeeded", "429, cancelled", "500, unknown"})
    void anItemThatIsCancelledDuringItsCallIsNotTriedAgain(int status, String state) {
        open("", "\"idempotent\": true");
        CountDownLatch cancelled = new CountDownLatch(1);
        pool.backend.behave(_ -> {
            cancelled.await();
            return Backend.Response.status(status);
        });
        String batch = upload("", csv("A,10")).expect(202).header("Location");
        pool.awaitOpen(1);

        api.post(batch + "/cancel", "{\"indexes\": [0]}").expect(200);
        cancelled.countDown();

        pool.outcome(batch);
        assertThat(pool.states(batch)).containsExactly(state);
        assertThat(pool.backend.requests()).hasSize(1);
    }

    @Test
    void withoutIndexesTheWholeBatchIsCancelledHoweverTheEmptyBodyIsLabelled() {
        open("");
        Map<String, String> bodies = Map.of(
                "application/x-www-form-urlencoded", "", "application/json", "", "application/problem+json", "{}");
        bodies.forEach((type, body) -> {
            String batch = hold(csv("A,10," + type));
            assertThat(api.with("Content-Type", type)
                            .post(batch + "/cancel", body)
                            .expect(200)
                            .text("/state"))
                    .isEqualTo("cancelled");
        });
        api.with("Content-Type", "text/plain")
                .post(hold(csv("B,10")) + "/cancel", "{\"indexes\": [0]}")
                .expect(415);
    }
}
