package io.sluice.batch;

import static io.sluice.batch.Batches.CSV;
import static io.sluice.batch.Batches.ECHO;
import static io.sluice.batch.Batches.NDJSON;
import static io.sluice.batch.Batches.http;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.store.Disk;
import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import io.sluice.testing.RawConnection;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(StoreKind.class)
class SubmitTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    @AutoClose
    private final Backend backend = new Backend(request -> Backend.Response.json(200, request.body()));

    private final Server server;
    private final Api api;

    SubmitTest(StoreKind kind) {
        server = Server.shared(kind);
        api = server.api();
    }

    @Test
    void itemsReachTheBackendByteForByte() {
        List<String> items = List.of(
                "{\"id\": 9223372036854775807, \"amount\":123456789012345678901234567890.10}",
                "{\"a\":1,\"a\":2}",
                "-0.0E+0",
                "9".repeat(5_000),
                "\"é😀 \\u00e9 \\u0000 \\ud800\"",
                "[ 1,\n  2 ]",
                "null",
                "true");
        Batches batches = Batches.inNewPool(api, http(backend.url()), 1);

        Answer done = api.post(
                "/batches?wait=60s",
                "\uFEFF{\"items\": [%s], \"pool\": \"%s\"}".formatted(String.join(" , ", items), batches.pool()));

        assertThat(done.expect(200).text("/state")).isEqualTo("succeeded");
        assertThat(backend.requests()).extracting(Backend.Request::body).containsExactlyElementsOf(items);
        String page = api.get(done.header("Location") + "/items").body();
        assertThat(items).allSatisfy(item -> assertThat(page).contains("\"item\":" + item + ","));
        assertThat(page).contains("\"output\":" + items.getFirst());
    }

    @Test
    void aBatchThatHasNotEndedIsAcceptedWithItsLocationAndSettings() {
        Batches batches = Batches.inNewPool(api, ECHO).paused();

        Answer accepted = batches.submit("?wait=10ms", """
                "name":"May", "concurrency":3, "priority":-2, "startAt":"2030-01-01T01:00:00+01:00", "items":[1,2]""");

        assertThat(accepted.expect(202).header("Location")).isEqualTo("/batches/" + accepted.text("/id"));
        assertThat(api.get(accepted.header("Location") + "?wait=10ms")
                        .expect(200)
                        .body())
                .contains("\"name\":\"May\"", "\"concurrency\":3", "\"priority\":-2", "\"total\":2")
                .contains("\"startAt\":\"2030-01-01T00:00:00Z\"");
    }

    @Test
    void aLargeBatchIsStoredInOrderAndLeavesNoFileBehind() {
        Batches batches = Batches.inNewPool(api, ECHO).paused();
        List<String> items =
                IntStream.range(0, 5_000).mapToObj(i -> "{\"n\":" + i + "}").toList();

        Answer accepted = batches.submit("", "\"items\":" + items);

        assertThat(batches.itemsOf(accepted)).isEqualTo(items);
        assertThat(server.bean(Disk.class).dataDir()).isDirectoryNotContaining("glob:**/upload-*");
    }

    @Test
    void oneMisfitAtTheEndRefusesTheWholeBatch() {
        Batches batches = Batches.inNewPool(api, http(backend.url() + "/pay/{account}"));
        String good = "{\"account\":\"a\"}\n".repeat(5_000);

        Answer refused = batches.upload(NDJSON, "", good + "\n{\"acount\":\"b\"}\n");

        refused.expectProblem(400, "invalid-request", "Item 5000 (line 5002)", "function.url", "\"account\"");
        assertThat(refused.number("/index")).isEqualTo(5_000);
        assertThat(refused.number("/line")).isEqualTo(5_002);
        assertThat(batches.stored()).isEmpty();
        assertThat(backend.requests()).isEmpty();
    }

    @Test
    void theLockKeyIsRenderedAndCheckedForEachItem() {
        Batches batches = Batches.inNewPool(api, http(backend.url()));
        String lockKey = "&lockKey=" + batches.pool() + "/%7Baccount%7D";

        batches.upload(CSV, lockKey, "account,n\na,1\n..,2\n")
                .expectProblem(400, "invalid-request", "Item 1 (line 3)", "lockKey", "{account}");
        assertThat(batches.stored()).isEmpty();

        batches.upload(CSV, lockKey + "&wait=60s", "account,n\na,1\n").expect(200);
        assertThat(backend.requests().getFirst().header("Sluice-Fence")).containsOnlyDigits();
    }

    @Test
    void aDryRunShowsTheFirstCallsAndStoresNothing() {
        Batches batches = Batches.inNewPool(api, """
                {"type":"http", "url":"%s/pay/{account}", "headers":{"X-Key":"hush-hush"},
                 "body":{"amount":"{number:amount}"}}""".formatted(backend.url()));
        String rows =
                IntStream.range(0, 50).mapToObj(i -> "a " + i + ",12.50\n").collect(joining());

        Answer preview = batches.upload(CSV, "&dryRun=true", "account,amount\n" + rows);

        assertThat(preview.expect(200).number("/total")).isEqualTo(50);
        assertThat(preview.json().get("calls")).hasSize(5);
        assertThat(preview.text("/calls/1/url")).isEqualTo(backend.url() + "/pay/a%201");
        assertThat(preview.body()).contains("{\"amount\":12.50}").doesNotContain("hush-hush");
        batches.upload(CSV, "&dryRun=true", "account;amount\na;12,5O\n")
                .expectProblem(400, "invalid-request", "line 2", "12,5O");
        batches.upload(CSV, "&dryRun=true&whenFull=reject", "account,amount\n" + rows)
                .expectProblem(429, "pool-full");
        batches.submit("?dryRun", "\"items\":[{\"account\":\"a\",\"amount\":1}]")
                .expectProblem(400, "invalid-request", "dryRun");
        assertThat(batches.stored()).isEmpty();
        assertThat(backend.requests()).isEmpty();
    }

    @Test
    void aRepeatUnderItsKeyReturnsTheFirstBatch() {
        String key = UUID.randomUUID().toString();
        Batches batches = Batches.inNewPool(api, http(backend.url())).with("Idempotency-Key", key);
        String file = "a,b\n1,2\n";

        String id = batches.upload(CSV, "&name=x&priority=1&wait=60s", file)
                .expect(200)
                .text("/id");

        Batches quoted = batches.with("Idempotency-Key", '"' + key + '"');
        assertThat(quoted.upload(CSV, "&priority=1&name=x", file).expect(200).text("/id"))
                .isEqualTo(id);
        batches.upload(CSV, "&name=x&priority=2", file).expectProblem(422, "idempotency-key-reused");
        batches.upload(CSV, "&name=x&priority=1", file + "3,4\n").expectProblem(422, "idempotency-key-reused");
        batches.upload(CSV, "&name=y&dryRun=true", file).expectProblem(422, "idempotency-key-reused");

        api.patch("/pools/" + batches.pool(), "{\"function\":" + http(backend.url() + "/{missing}") + "}")
                .expect(200);
        assertThat(batches.upload(CSV, "&name=x&priority=1", file).expect(200).text("/id"))
                .isEqualTo(id);
        assertThat(backend.requests()).hasSize(1);
    }

    @Test
    void repeatsThatRaceMakeOneBatch() {
        Batches batches = Batches.inNewPool(api, ECHO)
                .paused()
                .with("Idempotency-Key", UUID.randomUUID().toString());
        String file = "\"an item\"\n".repeat(4_500);

        List<CompletableFuture<Answer>> racing = IntStream.range(0, 4)
                .mapToObj(_ -> api.async(_ -> batches.upload(NDJSON, "", file)))
                .toList();

        assertThat(racing.stream()
                        .map(answer -> answer.join().expect(202).text("/id"))
                        .distinct())
                .hasSize(1);
        assertThat(batches.stored()).hasSize(1);
    }

    @Test
    void aWaitEndsWhenTheBatchPauses() {
        Batches batches = Batches.inNewPool(api, ECHO).paused();
        String path = batches.submit("", "\"items\":[1]").expect(202).header("Location");
        CompletableFuture<Answer> waiting = api.async(it -> it.get(path + "?wait=5m"));

        api.post(path + "/pause").expect(200);

        assertThat(waiting)
                .succeedsWithin(PATIENCE)
                .extracting(answer -> answer.text("/state"))
                .isEqualTo("paused");
    }

    @Test
    void blockAnswersAtTheStartOrWithWaitAtTheEnd() {
        CountDownLatch release = new CountDownLatch(1);
        backend.behave(_ -> {
            release.await();
            return Backend.Response.OK;
        });
        Batches batches = Batches.inNewPool(api, http(backend.url()), 1);
        String blocking = "\"whenFull\":\"block\",\"blockFor\":\"60s\",\"items\":[1]";

        assertThat(batches.submit("", blocking).expect(202).text("/state")).isEqualTo("running");
        batches.submit("?wait=60s", "\"whenFull\":\"block\",\"blockFor\":\"50ms\",\"items\":[\"never\"]")
                .expectProblem(429, "pool-full");
        CompletableFuture<Answer> toTheEnd = api.async(_ -> batches.submit("?wait=60s", blocking));
        await().atMost(PATIENCE).until(() -> batches.stored().size() == 2);
        release.countDown();

        assertThat(toTheEnd.join().expect(200).text("/state")).isEqualTo("succeeded");
        assertThat(backend.requests()).extracting(Backend.Request::body).containsExactly("1", "1");
    }

    @Test
    void aBlockedBatchIsWithdrawnWhenItsClientLeaves() {
        Batches batches = Batches.inNewPool(api, ECHO).paused();
        String body =
                "{\"pool\":\"%s\",\"whenFull\":\"block\",\"blockFor\":\"5m\",\"items\":[1]}".formatted(batches.pool());
        try (RawConnection client = new RawConnection(server.port())) {
            client.send(RawConnection.request("POST", "/batches", body));
            await().atMost(PATIENCE).until(() -> batches.stored().size() == 1);
        }

        await().atMost(PATIENCE).until(() -> batches.stored().isEmpty());
    }

    @Test
    void batchesAndItemsArePaged() {
        Batches batches = Batches.inNewPool(api, ECHO);
        String older = batches.run("\"items\":[10,11,12]");
        String newer = batches.paused().submit("", "\"items\":[1]").text("/id");
        String list = "/batches?pool=" + batches.pool();

        Answer first = api.get(list + "&limit=1");
        Answer second = api.get(list + "&limit=1&after=" + first.text("/next"));
        Answer items = api.get(older + "/items?limit=2&state=succeeded,failed");
        Answer moreItems = api.get(older + "/items?after=" + items.text("/next"));

        assertThat(first.text("/batches/0/id")).isEqualTo(newer);
        assertThat(older).endsWith(second.text("/batches/0/id"));
        assertThat(second.json().get("next").isNull()).isTrue();
        assertThat(api.get(list + "&state=queued").json().findValuesAsString("id"))
                .containsExactly(newer);
        assertThat(items.json().findValuesAsString("item")).containsExactly("10", "11");
        assertThat(moreItems.json().findValuesAsString("item")).containsExactly("12");
    }
}
