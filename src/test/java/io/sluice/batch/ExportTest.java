package io.sluice.batch;

import static io.sluice.batch.Batches.CSV;
import static io.sluice.batch.Batches.ECHO;
import static io.sluice.batch.Batches.NDJSON;
import static io.sluice.batch.Batches.http;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import tools.jackson.databind.json.JsonMapper;

@ParameterizedClass
@EnumSource(StoreKind.class)
class ExportTest {
    @AutoClose
    private final Backend backend = new Backend(request -> Response.json(200, request.body()));

    private final Api api;
    private final Batches batches;

    ExportTest(StoreKind kind) {
        api = Server.shared(kind).api();
        batches = Batches.inNewPool(api, http(backend.url()), 1);
    }

    @Test
    void everyDigitSurvivesAndEachItemTakesOneLine() {
        String digits = "123456789012345678901234567890.10";
        String items = batches.run("\"items\":[{\r\n \"id\": 9223372036854775807,\n \"sum\": " + digits + "\n}, 1]")
                + "/items";

        assertThat(batches.export(items, NDJSON).lines())
                .hasSize(2)
                .first()
                .asString()
                .containsSubsequence("\"item\"", "9223372036854775807", digits, "\"output\"", digits);
        assertThat(batches.exportRows(items).get(1))
                .startsWith("9223372036854775807", digits, "succeeded", "0", "1", "200");
    }

    @Test
    void aCsvHasTheInputsColumnsAndThenTheResults() {
        backend.behave(
                request -> request.index() == 1 ? Response.json(422, "\"No such, \\\"account\\\"\"") : Response.OK);
        Answer done = batches.upload(CSV, "&wait=60s", "\uFEFF\"account\";note\n00123;a\n00456;\"x\r\ny\"\n");

        Answer export = api.with("Accept", CSV).get(done.header("Location") + "/items?state=failed");

        assertThat(export.header("Content-Type")).isEqualTo("text/csv;charset=UTF-8");
        assertThat(export.header("Content-Disposition")).contains(done.text("/id") + ".csv");
        assertThat(export.body())
                .startsWith("account,note,sluice_state,sluice_index,sluice_attempts,sluice_status,sluice_output,")
                .contains("\r\n00456,\"x\r\ny\",failed,1,1,422,\"No such, \"\"account\"\"\",")
                .doesNotContain("00123");
        assertThat(batches.exportRows(done.header("Location") + "/items?state=unknown"))
                .hasSize(1);
    }

    @Test
    void jsonItemsGetColumnsAndWhatDoesNotFitIsKeptWhole() {
        String mixed = batches.run("""
                "items":[{"a":"x","b":null}, {"c":[1, 2.0],"a":true}, 7, {"a":1,"a":2}]""");
        String scalars = batches.run("\"items\":[\"x\",2]");

        List<List<String>> rows = batches.exportRows(mixed + "/items");

        assertThat(rows)
                .extracting(row -> String.join("|", row.subList(0, 3)) + "|" + row.getLast())
                .containsExactly("a|b|c|sluice_item", "x|||", "true||[1, 2.0]|", "|||7", "2|||{\"a\":1,\"a\":2}");
        assertThat(batches.exportRows(scalars + "/items"))
                .extracting(List::getFirst)
                .containsExactly("sluice_item", "\"x\"", "2");
    }

    @Test
    void noCellRunsAsAFormula() {
        backend.behave(_ -> Response.json(200, "\"=1+1\""));
        String file = "=head,b,c,d,e,f,g\n=A1,+1+1,-1+1,@SUM(1), =A1,\"\t1\",-12.50\n";

        List<List<String>> rows =
                batches.exportRows(batches.upload(CSV, "&wait=60s", file).header("Location") + "/items");

        assertThat(rows.get(0)).startsWith("'=head");
        assertThat(rows.get(1))
                .startsWith("'=A1", "'+1+1", "'-1+1", "'@SUM(1)", "' =A1", "'\t1", "-12.50")
                .contains("'=1+1");
    }

    @Test
    void anInputColumnGivesWayToAResultColumnOfItsName() {
        Answer done = batches.upload(CSV, "&wait=60s", "sluice_state,input_sluice_state\nmine,too\n");

        List<List<String>> rows = batches.exportRows(done.header("Location") + "/items");

        assertThat(backend.requests().getFirst().body()).contains("\"sluice_state\":\"mine\"");
        assertThat(rows.get(0))
                .doesNotHaveDuplicates()
                .startsWith("input_input_sluice_state", "input_sluice_state", "sluice_state");
        assertThat(rows.get(1)).startsWith("mine", "too", "succeeded");
    }

    @Test
    void anExportOfFailedRowsUploadsAsTheItemsTheyWere() {
        backend.behave(request -> Response.status(request.index() == 0 ? 200 : 400));
        String items = batches.upload(CSV, "&wait=60s", "-id,phone\n1,paid\n2,+49 30 1\n3,'=kept\n")
                        .header("Location") + "/items";
        List<String> failed =
                backend.requests().stream().skip(1).map(Backend.Request::body).toList();

        batches.upload(CSV, "", batches.export(items, CSV))
                .expectProblem(400, "invalid-request", "Line 2 ", "succeeded", "twice");
        batches.upload(CSV, "&wait=60s", batches.export(items + "?state=failed", CSV))
                .expect(200);

        assertThat(backend.requests().stream().skip(3).map(Backend.Request::body))
                .hasSize(2)
                .isEqualTo(failed);
    }

    @Test
    void nulAndBrokenTextInItemsAndAnswersSpoilNoExport() {
        backend.behave(_ -> new Response(200, Map.of(), new byte[] {'a', 0, (byte) 0xFF, '\n', 'b'}));
        String items =
                batches.run("\"items\":[{\"t\":\"a\\u0000b\"}, {\"t\":\"\\ud800\"}, {\"t\":\"fine\"}]") + "/items";

        assertThat(batches.export(items, NDJSON).lines().map(JsonMapper.shared()::readTree))
                .hasSize(3)
                .allSatisfy(item -> assertThat(item.get("output").asString()).isEqualTo("a\0\uFFFD\nb"));
        assertThat(batches.exportRows(items)).extracting(List::getFirst).containsExactly("t", "a\0b", "\uFFFD", "fine");
    }

    @Test
    void aHeadRequestClaimsNoLengthAndARefusalIsNoAttachment() {
        String items = batches.run("\"items\":[1]") + "/items";
        Api csv = api.with("Accept", CSV);

        Answer head = csv.send("HEAD", items, "").expect(200);
        Answer refusal = csv.get(items + "?state=paid").expectProblem(400, "invalid-request");

        assertThat(head.header("Content-Type")).startsWith(CSV);
        assertThat(head.header("Content-Length")).isNull();
        assertThat(refusal.header("Content-Disposition")).isNull();
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void anExportThatFailsHalfWayDoesNotPassForWhole(CapturedOutput log) throws Exception {
        Batches idle = Batches.inNewPool(api, ECHO).paused();
        // More than the sockets between the two can hold.
        String batch = idle.upload(NDJSON, "", ('"' + "x".repeat(250_000) + "\"\n").repeat(80))
                .expect(202)
                .header("Location");
        HttpRequest request = HttpRequest.newBuilder(URI.create(api.base() + batch + "/items"))
                .header("Accept", NDJSON)
                .build();

        try (HttpClient client = HttpClient.newHttpClient();
                InputStream export =
                        client.send(request, BodyHandlers.ofInputStream()).body()) {
            api.post(batch + "/cancel").expect(200);
            api.delete(batch).expect(204);

            assertThatIOException().isThrownBy(export::readAllBytes);
        }
        assertThat(log).contains("was broken off").doesNotContain("Servlet.service()");
    }
}
