package io.sluice.access;

import static io.sluice.access.Guarded.ALLOWED;
import static io.sluice.access.Guarded.ALLOWED_TLS;
import static io.sluice.access.Guarded.ISSUER;
import static io.sluice.access.Guarded.as;
import static io.sluice.access.Guarded.bearing;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a token may not touch even within its scopes. */
class LimitedTokenTest {
    private static final String BATCH = """
            {"pool": "%s", "items": [1], "function": {"type": "sleep", "duration": "1ms"}}""";

    private static String ownBatch;
    private static String otherBatch;
    private static String otherLease;

    @BeforeAll
    static void fill() {
        Api root = as("root");
        root.put("/pools/team", "{\"limit\": 1}");
        ownBatch = root.post("/batches", BATCH.formatted("team")).text("/id");
        otherBatch = root.with("Idempotency-Key", "taken")
                .post("/batches", BATCH.formatted("default"))
                .text("/id");
        root.post("/locks/team/held", "{\"ttl\": \"1h\"}").expect(201);
        otherLease = root.post("/locks/rival/held", "{\"ttl\": \"1h\"}").text("/lease");
    }

    static Stream<Named<Api>> teamTokens() {
        String jwt = ISSUER.sign(
                Map.of("scope", "read locks batches", "pools", List.of("team"), "lock_prefixes", List.of("team/")));
        return Stream.of(Named.of("static", as("team")), Named.of("JWT", bearing(jwt)));
    }

    @ParameterizedTest
    @MethodSource("teamTokens")
    void listsShowOnlyItsOwn(Api team) {
        assertThat(team.get("/pools").json().findValuesAsString("name")).containsExactly("team");
        assertThat(team.get("/batches").json().findValuesAsString("id"))
                .contains(ownBatch)
                .doesNotContain(otherBatch);
        assertThat(team.get("/locks").json().findValuesAsString("key")).containsExactly("team/held");
        for (String list :
                List.of("/locks?limit=1", "/locks?prefix=rival", "/pools?limit=1", "/batches?pool=default")) {
            assertThat(team.get(list).json().findValuesAsString("next") + " "
                            + team.get(list).body())
                    .doesNotContain("rival/held", "\"default\"", otherBatch);
        }
    }

    @ParameterizedTest
    @MethodSource("teamTokens")
    void otherLocksAreOutOfReachEvenWithTheirLease(Api team) {
        Api withLease = team.with("Lease-Id", otherLease);
        for (String method : List.of("GET", "POST", "PATCH", "DELETE")) {
            withLease.send(method, "/locks/rival/held", "").expectProblem(403, "forbidden", "team/");
        }
        assertThat(withLease.send("PATCH", "/locks", "").status()).isIn(403, 409);
        assertThat(withLease.delete("/locks").status()).isIn(403, 409);
        team.post("/locks", "{\"keys\": [\"team/a\", \"rival/b\"]}").expect(403);
        as("root").get("/locks/rival/held").expect(200);
    }

    @ParameterizedTest
    @MethodSource("teamTokens")
    void otherPoolsAndTheirBatchesAreOutOfReach(Api team) {
        team.get("/pools/default").expect(403);
        team.post("/batches", BATCH.formatted("default")).expect(403);
        team.post("/batches?dryRun=true", BATCH.formatted("default")).expect(403);
        team.with("Content-Type", "text/csv")
                .post("/batches?pool=default", "a\n1\n")
                .expect(403);
        assertThat(team.with("Idempotency-Key", "taken")
                        .post("/batches", BATCH.formatted("team"))
                        .body())
                .doesNotContain(otherBatch);

        String batch = "/batches/" + otherBatch;
        assertThat(List.of(
                        team.get(batch),
                        team.get(batch + "?wait=1s"),
                        team.get(batch + "/items"),
                        team.with("Accept", "text/csv").get(batch + "/items"),
                        team.with("Accept", "application/x-ndjson").get(batch + "/items"),
                        team.post(batch + "/pause"),
                        team.post(batch + "/resume"),
                        team.post(batch + "/cancel"),
                        team.post(batch + "/retry"),
                        team.post(batch + "/resolve", "{\"indexes\": [0], \"state\": \"failed\"}"),
                        team.patch(batch, "{\"priority\": 1}"),
                        team.delete(batch)))
                .allSatisfy(answer -> assertThat(answer.status()).isIn(403, 404));
        team.get("/batches/" + ownBatch).expect(200);
    }

    @Test
    void aBatchCannotTakeLocksOutsideItsTokensPrefixes() {
        String batch = """
                {"pool": "team", "items": ["%s"], "lockKey": "{item}/x", "function": {"type": "sleep", "duration": "1ms"}}""";
        as("team").post("/batches", batch.formatted("rival")).expect(403);
        as("team").post("/batches?dryRun=true", batch.formatted("team")).expect(200);
    }

    @Test
    void anEmptyClaimAllowsNothing() {
        Api none = bearing(ISSUER.sign(Map.of("scope", "read", "pools", List.of(), "lock_prefixes", List.of())));
        assertThat(none.get("/pools").json().get("pools")).isEmpty();
        assertThat(none.get("/batches").json().get("batches")).isEmpty();
        assertThat(none.get("/locks").json().get("locks")).isEmpty();
    }

    @Test
    void onlyAnAdminNamesTargetsThatAreNotAllowed() {
        try (Backend other = new Backend()) {
            List<String> batches = List.of(
                    "\"function\": {\"type\": \"http\", \"url\": \"%s/x\"}",
                    "\"function\": {\"type\": \"nag\", \"url\": \"%s/x\", \"every\": \"1s\", \"times\": 1}",
                    "\"function\": {\"type\": \"sleep\", \"duration\": \"1ms\"}, \"callbackUrl\": \"%s/x\"");
            for (String fields : batches) {
                submit("batcher", "", fields.formatted(other.url()))
                        .expectProblem(403, "forbidden", "sluice.allowed-targets");
                submit("batcher", "?dryRun=true", fields.formatted(ALLOWED.url()))
                        .expect(200);
                submit("root", "?dryRun=true", fields.formatted(other.url())).expect(200);
            }
            assertThat(other.requests()).isEmpty();
        }
    }

    @Test
    void onlyAnAdminUsesTheServersCredentials() {
        for (String field :
                List.of("\"headers\": {\"X-Key\": \"{secret:bank}\"}", "\"oauth2\": \"a\"", "\"sslBundle\": \"a\"")) {
            String function = "\"function\": {\"type\": \"http\", \"url\": \"%s\", %s}".formatted(ALLOWED_TLS, field);
            submit("batcher", "", function).expectProblem(403, "forbidden", "the admin scope");
        }
    }

    private static Answer submit(String token, String query, String fields) {
        return as(token).post("/batches" + query, "{\"items\": [1], " + fields + "}");
    }
}
