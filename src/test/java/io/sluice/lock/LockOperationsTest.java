package io.sluice.lock;

import static io.sluice.lock.TestLock.json;
import static io.sluice.lock.TestLock.newLease;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** Many operations in one request. */
@ParameterizedClass
@EnumSource(StoreKind.class)
class LockOperationsTest {
    private static final String PATH = "/lock-operations";

    private final Server server;
    private final Api api;
    private final TestLock lock;
    private final String lease = newLease();

    LockOperationsTest(StoreKind kind) {
        server = Server.shared(kind);
        api = server.api();
        lock = TestLock.fresh(api);
    }

    @Test
    void operationsAreAppliedInOrderAndCounted() {
        double lostBefore = count("release", "lost");
        Answer answer = post(
                own("acquire", ", 'owner': 'me'"),
                own("acquire", ", 'owner': 'me'"),
                own("renew", ", 'ttl': '1h'"),
                own("release", ""),
                own("release", ""),
                own("renew", ""),
                "{'action': 'acquire', 'key': '%s'}".formatted(lock.key()));

        assertThat(statuses(answer)).containsExactly(201, 201, 200, 204, 409, 409, 201);
        assertThat(answer.number("/results/0/grant/fence"))
                .isEqualTo(answer.number("/results/1/grant/fence"))
                .isEqualTo(answer.number("/results/2/grant/fence"))
                .isLessThan(answer.number("/results/6/grant/fence"));
        assertThat(answer.text("/results/2/grant/ttl")).isEqualTo("1h");
        assertThat(lock.get().number("/holders/0/fence")).isEqualTo(answer.number("/results/6/grant/fence"));
        assertThat(count("release", "lost")).isGreaterThan(lostBefore);
    }

    @Test
    void aRefusalIsThatOfTheOperationsOwnEndpointAndSpoilsNoOther() {
        lock.take("{'ttl': '1h'}");
        for (String fields : List.of(
                "'owner': 'me'",
                "'ttl': '2d'",
                "'ttl': 5",
                "'ttl': {'a': [1, {}]}, 'owner': 'me'",
                "'mode': 'both'",
                "'maxHolders': 2",
                "'maxHolders': 99999999999",
                "'lease': 'short'")) {
            Answer alone = api.post("/locks/" + lock.key(), json("{" + fields + "}"));
            Answer answer = post("{'action': 'acquire', 'key': '%s', %s}".formatted(lock.key(), fields), fresh());

            assertThat(statuses(answer)).as(fields).containsExactly(alone.status(), 201);
            assertThat(answer.json().at("/results/0/problem")).isEqualTo(alone.json());
            assertThat(answer.json().at("/results/0").has("retryAfter")).isEqualTo(alone.header("Retry-After") != null);
        }
    }

    @Test
    void anOperationOfTheWrongFormIsRefusedByItself() {
        List<String> wrong = List.of(
                "null",
                "[[1], 2]",
                "{}",
                "{'action': 'force', 'key': 'a'}",
                "{'action': 'acquire'}",
                "{'action': 'acquire', 'key': 'a/../b'}",
                "{'action': 'acquire', 'key': '\\u0001a'}",
                "{'action': 'release', 'key': 'a'}",
                own("acquire", ", 'wait': '1s'"),
                own("renew", ", 'owner': 'me'"),
                own("release", ", 'ttl': '1s'"));

        List<Integer> statuses = statuses(post(String.join(",", wrong), fresh()));

        assertThat(statuses.subList(0, wrong.size())).containsOnly(400);
        assertThat(statuses.getLast()).isEqualTo(201);
    }

    @Test
    void aListThatIsEmptyTooLongOrCutShortChangesNothing() {
        String take = own("acquire", "");
        for (String body : List.of("{}", "{'operations': 1}", body(), body(copies(101, take)))) {
            api.post(PATH, json(body)).expectProblem(400, "invalid-request", "1 to 100");
        }
        api.post(PATH, json("{'operations': [" + take + ", {'ttl': [1")).expectProblem(400, "invalid-request");
        lock.get().expect(404);

        assertThat(statuses(post(copies(100, take)))).hasSize(100).containsOnly(201);
    }

    @Test
    void aPatchDoesNotAcquireAndItsReleaseHandsTheKeyOn() {
        post(own("acquire", ""));
        CompletableFuture<Answer> waiter = api.async(_ -> lock.take("{'wait': '1m'}"));
        await().until(() -> lock.get().number("/waiting") == 1);

        Answer answer = api.patch(PATH, json(body(fresh(), own("renew", ""), own("release", ""))));

        assertThat(statuses(answer)).containsExactly(400, 200, 204);
        waiter.join().expect(201);
    }

    @Test
    void anUnusualAcceptHeaderDoesNotHideAGrant() {
        Answer answer = api.with("Accept", "text/html").post(PATH, json(body(own("acquire", ""))));

        assertThat(statuses(answer)).containsExactly(201);
    }

    private String own(String action, String moreFields) {
        return "{'action': '%s', 'key': '%s', 'lease': '%s'%s}".formatted(action, lock.key(), lease, moreFields);
    }

    private String fresh() {
        return "{'action': 'acquire', 'key': '%s'}"
                .formatted(TestLock.fresh(api).key());
    }

    private Answer post(String... operations) {
        return api.post(PATH, json(body(operations)));
    }

    private static String copies(int count, String operation) {
        return String.join(",", Collections.nCopies(count, operation));
    }

    private static String body(String... operations) {
        return "{'operations': [" + String.join(",", operations) + "]}";
    }

    private static List<Integer> statuses(Answer answer) {
        JsonNode results = answer.expect(200).json().get("results");
        return results.valueStream().map(result -> result.get("status").asInt()).toList();
    }

    private double count(String operation, String outcome) {
        return server.bean(MeterRegistry.class)
                .counter("sluice.lock.operations", "operation", operation, "outcome", outcome)
                .count();
    }
}
