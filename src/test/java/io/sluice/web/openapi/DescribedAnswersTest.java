package io.sluice.web.openapi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.Workbook;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Holds the real answers of every operation against the OpenAPI document. */
class DescribedAnswersTest {
    private static final String POOL = "/pools/described";

    private final DescribedApi api =
            DescribedApi.of(Server.shared(StoreKind.SQLITE).api());

    @AutoClose
    private final Backend bank = new Backend(request -> switch (request.target()) {
        case "/refused" -> Response.json(422, "{\"error\": \"closed\"}");
        case "/lost" -> Response.status(500);
        default -> new Response(201, Map.of("Location", "/payments/1"), "paid".getBytes(UTF_8));
    });

    @Test
    void everyAnswerIsAsDescribed() {
        pools();
        items();
        waitingBatches();
        files();
        locks();
        permits();
        api.send("DELETE " + POOL).expectProblem(409, "pool-busy");
        api.send("DELETE " + POOL + "?force=true").expect(204);
        api.send("GET " + POOL).expectProblem(404, "pool-not-found");

        assertThat(api.unseen())
                .as("the answers that this test must also ask for")
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            extra     | 1         | pool.extra is not described
            limit     | null      | pool.limit breaks type
            waitingOn | "nothing" | pool.waitingOn breaks oneOf
            paused    |           | pool breaks required
            """)
    void anAnswerThatDiffersIsNoticed(String field, String value, String fault) {
        ObjectNode pool = (ObjectNode) api.send("GET /pools/default").json();
        pool.remove(field);
        if (value != null) {
            pool.set(field, JsonMapper.shared().readTree(value));
        }
        JsonNode schema = api.document().at("/components/schemas/Pool");

        assertThat(new SchemaCheck(api.document()).faults(schema, pool, "pool"))
                .singleElement()
                .asString()
                .startsWith(fault);
    }

    private void pools() {
        String function = """
                {"type": "http", "url": "%s/{to}", "headers": {"X-Key": "k"}, "cooldown": "10ms", "body": {"ref": "{ref}"}}""".formatted(bank.url());
        api.send("PUT " + POOL, "{\"limit\": 1}").expect(201);
        api.send("PUT " + POOL, """
                {"limit": 2, "rate": "900/s", "itemKey": "{ref}", "file": {"decimal": "."}, "function": %s}""".formatted(function)).expect(200);
        api.send("PUT " + POOL, "{\"limit\": 0}").expectProblem(400, "invalid-request");
        assertThat(api.send("PATCH " + POOL + "?remove=rate", "{\"limit\": 4}")
                        .expect(200)
                        .json()
                        .get("rate")
                        .isNull())
                .isTrue();
        api.send("PATCH " + POOL + "?remove=limit", "{}").expectProblem(400, "invalid-request", "rate", "\"limit\"");
        api.send("PATCH " + POOL + "?remove=rate", "{\"rate\": \"1/s\"}").expectProblem(400, "invalid-request", "both");
        api.send("POST " + POOL + "/preview", "{\"function\": " + function + "}")
                .expect(200);
        api.send("POST " + POOL + "/pause").expect(200);
        api.send("POST " + POOL + "/resume").expect(200);
        api.send("GET " + POOL + "/awaited-locks").expect(200);
        api.send("GET /pools?limit=1").expect(200);
        api.send("DELETE /pools/default").expectProblem(409, "pool-permanent");
    }

    private void items() {
        String body = """
                {"pool": "described", "name": "three", "concurrency": 1,
                 "items": [{"ref": "a", "to": "ok"}, {"ref": "b", "to": "refused"}, {"ref": "c", "to": "lost"}]}""";
        DescribedApi keyed = api.with("Idempotency-Key", "described");
        api.send("POST /batches?dryRun=true", body).expect(200);
        String batch = keyed.send("POST /batches?wait=1m", body).expect(200).header("Location");
        keyed.send("POST /batches", body.replace("three", "other")).expectProblem(422, "idempotency-key-reused");
        api.send("POST /batches", body).expectProblem(409, "duplicate-item");

        api.send("GET " + batch + "/items?limit=2").expect(200);
        api.send("GET " + batch + "/items.csv?state=failed").expect(200);
        api.with("Accept", "text/csv").send("GET " + batch + "/items?bom=true").expect(200);
        api.with("Accept", "application/x-ndjson")
                .send("GET " + batch + "/items")
                .expect(200);
        api.send("GET " + batch + "/items/3").expectProblem(404, "not-found");
        api.send("GET /items?pool=described&key=a").expect(200);
        api.send("GET /batches?pool=described&unknown=true").expect(200);

        String resolution = "{\"indexes\": [2], \"state\": \"succeeded\", \"note\": \"On the statement.\"}";
        api.send("POST " + batch + "/resolve", resolution).expect(200);
        api.send("POST " + batch + "/resolve", resolution.replace('2', '1')).expectProblem(409, "item-not-unknown");
        api.send("GET " + batch + "/items/2").expect(200);
        api.send("POST " + batch + "/retry", "{\"expectItems\": 9}").expectProblem(409, "not-as-expected");
        api.send("POST " + batch + "/retry", "{\"states\": [\"failed\"]}").expect(200);
        api.send("GET " + batch + "?wait=1m").expect(200);
        api.with("Accept", "application/problem+json").send("DELETE " + batch).expect(204);
        api.send("GET " + batch).expectProblem(404, "batch-not-found");
        api.send("GET /items?pool=described&key=a").expect(200);
    }

    private void waitingBatches() {
        api.send("POST " + POOL + "/pause").expect(200);
        String body = """
                {"pool": "described", "items": [{"ref": "d", "to": "ok"}, {"ref": "e", "to": "ok"}]}""";
        String batch = api.send("POST /batches", body).expect(202).header("Location");
        api.send("GET " + batch + "/items").expect(200);
        api.send("GET " + POOL).expect(200);
        api.send("PATCH " + batch, "{\"priority\": 1}").expect(200);
        api.send("POST " + batch + "/pause").expect(200);
        api.send("POST " + batch + "/resume").expect(200);
        api.send("DELETE " + batch).expectProblem(409, "batch-active");
        api.send("POST " + batch + "/cancel", "{\"indexes\": [0]}").expect(200);
        api.send("POST " + batch + "/cancel").expect(200);
    }

    private void files() {
        byte[] csv = "ref,to\nf,ok\n".getBytes(UTF_8);
        byte[] workbook = new Workbook()
                .sheet("Pay", Workbook.textRow("ref", "to"), Workbook.textRow("g", "ok"))
                .bytes();
        api.upload("/batches/csv?pool=described&dryRun=true", "text/csv", csv).expect(200);
        api.upload("/batches/csv?pool=described", "text/csv", csv).expect(202);
        api.upload("/batches?pool=described", "text/csv", csv).expectProblem(409, "duplicate-batch");
        api.upload("/batches/csv?pool=described", "text/csv", "ref,to\n#N/A,ok\n".getBytes(UTF_8))
                .expectProblem(400, "invalid-request");
        api.upload("/batches/csv?pool=described", Workbook.TYPE, workbook).expectProblem(415, "unsupported-media-type");
        api.upload("/batches/xlsx?pool=described&dryRun=true", Workbook.TYPE, workbook)
                .expect(200);
        api.upload("/batches/xlsx?pool=described&sheet=Pay", Workbook.TYPE, workbook)
                .expect(202);
    }

    private void permits() {
        String pool = "/pools/described-permits";
        api.send("PUT " + pool, """
                {"limit": 2, "reserve": 1, "maxPermits": 1, "zone": "Europe/Berlin",
                 "windows": [{"days": ["sat"], "from": "05:00", "to": "22:00", "limit": 0}]}""").expect(201);
        String permits = pool + "/permits";
        Answer permit = api.send("POST " + permits, "{\"ttl\": \"1h\"}").expect(201);
        DescribedApi holder = api.with("Lease-Id", permit.text("/lease"));
        api.send("POST " + permits).expectProblem(429, "pool-full");
        api.send("GET " + permits).expect(200);
        holder.send("PATCH " + permits).expect(200);
        holder.send("DELETE " + permits + "?status=200").expect(204);
        holder.send("DELETE " + permits).expectProblem(409, "lease-lost");
        api.send("DELETE " + pool).expect(204);
    }

    private void locks() {
        String lock = "/locks/described";
        Answer grant = api.send("POST " + lock, "{\"ttl\": \"1h\"}").expect(201);
        DescribedApi holder = api.with("Lease-Id", grant.text("/lease"));
        api.send("POST " + lock).expectProblem(409, "lock-held");
        api.send("GET " + lock + "?wait=1m&fence=0").expect(200);
        api.send("GET /locks?prefix=described").expect(200);
        holder.send("PATCH " + lock, "{\"holdAtLeast\": \"0s\"}").expect(200);
        holder.send("DELETE " + lock).expect(204);
        holder.send("PATCH " + lock).expectProblem(409, "lease-lost");
        api.send("GET " + lock).expectProblem(404, "lock-not-found");

        Answer joint = api.send("POST /locks", "{\"keys\": [\"described/1\", \"described/2\"], \"owner\": \"me\"}")
                .expect(201);
        api.with("Lease-Id", joint.text("/lease")).send("PATCH /locks").expect(200);
        api.with("Lease-Id", joint.text("/lease")).send("DELETE /locks").expect(204);

        api.send("POST /lock-operations", """
                {"operations": [{"action": "acquire", "key": "described", "lease": "the-described-lease"},
                                {"action": "acquire", "key": "described", "mode": "shared"}]}""").expect(200);
        api.send("PATCH /lock-operations", """
                {"operations": [{"action": "renew", "key": "described", "lease": "the-described-lease", "ttl": "1h"},
                                {"action": "release", "key": "described", "lease": "the-described-lease"}]}""").expect(200);
    }
}
