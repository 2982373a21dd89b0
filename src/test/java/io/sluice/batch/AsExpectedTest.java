package io.sluice.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What lets a program show a person what will happen, and then do just that. */
@ParameterizedClass
@EnumSource(StoreKind.class)
class AsExpectedTest {
    private final String name = "p" + UUID.randomUUID();
    private final String pool = "/pools/" + name;

    @AutoClose
    private final Backend backend = new Backend();

    @Parameter
    StoreKind kind;

    private Api api;

    @BeforeEach
    void makePool() {
        api = Server.shared(kind).api();
        api.put(pool, "{\"limit\": 2, \"function\": %s}".formatted(function(backend.url() + "/pay", "key-1")))
                .expect(201);
    }

    @Test
    void aBatchIsHeldToItsDryRun() {
        String file = "amount\n1.50\n";
        String asShown = "&wait=1m&expectDigest=" + upload("&dryRun=true", file).text("/digest");

        upload(asShown, "amount\n2.50\n").expectProblem(409, "not-as-expected");
        setFunction(backend.url() + "/refund", "key-1").expect(200);
        upload(asShown, file).expectProblem(409, "not-as-expected");
        assertThat(backend.requests()).isEmpty();

        setFunction(backend.url() + "/pay", "key-2").expect(200);
        assertThat(upload(asShown, file).text("/state")).isEqualTo("succeeded");
    }

    @Test
    void aRetryIsHeldToItsCount() {
        backend.behave(call -> call.attempt() == 1 && call.index() < 2 ? Response.status(422) : Response.OK);
        String batch = "/batches/" + upload("&wait=1m", "amount\n1\n5\n9\n").text("/id");

        api.post(batch + "/retry", "{\"expectItems\": 1}").expectProblem(409, "not-as-expected", "now 2, not 1");
        api.post(batch + "/retry", "{\"indexes\": [1, 2], \"expectItems\": 2}").expectProblem(409, "not-as-expected");
        assertThat(api.get(batch).number("/counts/failed")).isEqualTo(2);

        Api repeatable = api.with("Idempotency-Key", name);
        repeatable.post(batch + "/retry", "{\"expectItems\": 2}").expect(200);
        repeatable.post(batch + "/retry", "{\"expectItems\": 2}").expect(200);
        assertThat(api.get(batch + "?wait=1m").text("/state")).isEqualTo("succeeded");
    }

    @Test
    void aRetryOrADeleteIsHeldToTheRevisionThoughTheCountsAreTheSame() {
        backend.behave(_ -> Response.status(500));
        String batch = "/batches/" + upload("&wait=1m", "amount\n1\n5\n").text("/id");
        long seen = api.post(batch + "/resolve", "{\"indexes\": [0], \"state\": \"failed\"}")
                .number("/revision");
        api.post(batch + "/resolve", "{\"indexes\": [0], \"state\": \"succeeded\", \"from\": \"failed\"}")
                .expect(200);
        long now = api.post(batch + "/resolve", "{\"indexes\": [1], \"state\": \"failed\"}")
                .number("/revision");
        String retry = "{\"expectItems\": 1, \"expectRevision\": %d}";

        api.post(batch + "/retry", retry.formatted(seen)).expectProblem(409, "not-as-expected");
        assertThat(api.get(batch).number("/counts/failed")).isEqualTo(1);

        Api repeatable = api.with("Idempotency-Key", name);
        repeatable.post(batch + "/retry", retry.formatted(now)).expect(200);
        repeatable.post(batch + "/retry", retry.formatted(now)).expect(200);
        long last = api.get(batch + "?wait=1m").number("/revision");
        assertThat(backend.requests()).hasSize(3);

        api.delete(batch + "?expectRevision=" + now).expectProblem(409, "not-as-expected");
        api.delete(batch + "?expectRevision=" + last).expect(204);
    }

    @Test
    void aDecisionOnAnItemIsHeldToTheAttemptThatWasSeen() {
        backend.behave(_ -> Response.status(500));
        String batch = "/batches/" + upload("&wait=1m", "amount\n1\n5\n").text("/id");
        String seen = "\"indexes\": [0], \"expect\": [{\"index\": 0, \"state\": \"unknown\", \"attempts\": %d}]";
        String retry = "{\"states\": [\"unknown\"], " + seen + "}";
        String resend = "{\"state\": \"failed\", \"retry\": true, " + seen + "}";
        api.post(batch + "/retry", retry.formatted(1)).expect(200);
        api.get(batch + "?wait=1m");

        api.post(batch + "/retry", retry.formatted(1)).expectProblem(409, "not-as-expected", "after 2 attempts");
        api.post(batch + "/resolve", resend.formatted(1)).expectProblem(409, "not-as-expected", "after 2 attempts");
        api.post(batch + "/resolve", resend.formatted(2).replace("[0]", "[0, 1]"))
                .expect(400);
        assertThat(backend.requests()).hasSize(3);

        // What happens to another item is no reason to refuse.
        api.post(batch + "/resolve", "{\"indexes\": [1], \"state\": \"succeeded\"}")
                .expect(200);
        Api repeatable = api.with("Idempotency-Key", name);
        repeatable.post(batch + "/resolve", resend.formatted(2)).expect(200);
        repeatable.post(batch + "/resolve", resend.formatted(2)).expect(200);
        api.get(batch + "?wait=1m");
        assertThat(backend.requests()).hasSize(4);
    }

    @Test
    void eachRefusalListsWhatItsAdviceNames() {
        Map.of(
                        "a,amount\nx,1\ny,2\nTotal,3\n", "[\"totalsRow=true\",\"asIs=true\"]",
                        "a,amount\n#N/A,1\n", "[\"asIs=true\"]",
                        "b,c\nx,1\n", "[\"delimiter=\"]",
                        "x,5\na,amount\ny,1\n", "[\"headerLine=2\"]",
                        "a,amount\nx,1,more\n", "[\"headerLine=\"]",
                        "a,amount\n\"x,1\ny\",2\n", "[\"multilineCells=true\"]")
                .forEach((file, options) -> assertThat(
                                upload("", file).expect(400).json().get("options"))
                        .as(file)
                        .hasToString(options));
        assertThat(upload("", "{\"a\": 1}\n").expect(400).json().get("contentType"))
                .hasToString("\"application/x-ndjson\"");
    }

    @Test
    void aRefusalListsItsOwnOptionsAndNoneFromTheFile() {
        assertThat(upload("", "a;amount\nx;1.250\n").json().get("options"))
                .hasToString("[\"decimal=.\",\"decimal=,\"]");
        assertThat(upload("", "a;amount\nx;asIs=true\n").expect(400).json().get("options"))
                .isNull();
    }

    @Test
    void hiddenValuesOutlastAnEditButNeverGoToAnotherOrigin() {
        setFunction("http://127.0.0.1:1/pay", "[hidden]").expectProblem(400, "invalid-request", "not kept");
        setFunction(backend.url() + "/v2", "[hidden]").expect(200);

        upload("&wait=1m", "amount\n1\n").expect(200);

        assertThat(backend.requests().getFirst().target()).isEqualTo("/v2");
        assertThat(backend.requests().getFirst().header("X-Key")).isEqualTo("key-1");
    }

    @Test
    void aPreviewMakesUpAnItemAndSendsNothing() {
        String function = function(backend.url() + "/{account}", "[hidden]");

        Answer preview = api.post(pool + "/preview", "{\"function\": %s}".formatted(function));

        assertThat(preview.text("/call/url")).isEqualTo(backend.url() + "/example-1");
        assertThat(preview.body()).contains("{\"amount\":125.00}").doesNotContain("key-1");
        api.post(pool + "/preview", "{\"function\": %s, \"item\": {}}".formatted(function))
                .expectProblem(400, "invalid-request", "account");
        assertThat(backend.requests()).isEmpty();
    }

    @Test
    void theKeysOfAGrantAndThoseThatAPoolWaitsForAreNamed() {
        long fence = api.post("/locks", "{\"keys\": [\"%1$s/1\", \"%1$s/2\"]}".formatted(name))
                .number("/fence");
        api.post("/locks/" + name + "/3").expect(201);
        String batch = upload("&lockKey=" + name + "/2", "amount\n1\n").text("/id");

        assertThat(api.get("/locks?fence=" + fence).json().findValuesAsString("key"))
                .containsExactly(name + "/1", name + "/2");
        await().until(() -> api.get(pool + "/awaited-locks").body().contains(name + "/2"));
        api.post("/batches/" + batch + "/cancel").expect(200);
        assertThat(api.get(pool + "/awaited-locks").json().get("keys")).isEmpty();
    }

    private static String function(String url, String key) {
        return """
                {"type": "http", "url": "%s", "headers": {"X-Key": "%s"}, "body": {"amount": "{number:amount}"}}""".formatted(url, key);
    }

    private Answer setFunction(String url, String key) {
        return api.patch(pool, "{\"function\": %s}".formatted(function(url, key)));
    }

    private Answer upload(String query, String file) {
        return api.with("Content-Type", "text/csv").post("/batches?pool=" + name + query, file);
    }
}
