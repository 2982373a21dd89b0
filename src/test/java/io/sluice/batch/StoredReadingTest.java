package io.sluice.batch;

import static io.sluice.batch.Batches.CSV;
import static io.sluice.batch.Payouts.DRY;
import static io.sluice.batch.Payouts.calls;
import static io.sluice.batch.Payouts.skippedLines;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.nio.charset.Charset;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What pools and batches keep about the reading of files. */
@ParameterizedClass
@EnumSource(StoreKind.class)
class StoredReadingTest {
    private static final String HEADER = "Account;Name;Amount\n";
    private static final Charset WINDOWS = Charset.forName("windows-1252");
    private static final String GERMAN = """
            {"delimiter":";","charset":"windows-1252","decimal":",","totalsRow":true}""";

    private final Api api;
    private final Batches batches;
    private final String pool;

    StoredReadingTest(StoreKind kind) {
        api = Server.shared(kind).api();
        batches = Payouts.pool(api);
        pool = "/pools/" + batches.pool();
    }

    @Test
    void aPoolsDefaultsApplyUnlessTheUploadSaysOtherwise() {
        byte[] file = (HEADER + "1;Zoë;1.250\n2;Max;2.000\nSumme;;3.250\n").getBytes(WINDOWS);
        setFile(GERMAN).expect(200);
        api.patch(pool, "{\"limit\":2}").expect(200);

        assertThat(api.get(pool).json().get("file")).hasToString(GERMAN);
        assertThat(calls(batches.upload(CSV, DRY, file))).containsExactly("1|Zoë|1250", "2|Max|2000");
        assertThat(calls(batches.upload(
                        CSV,
                        DRY + "&delimiter=,&decimal=.&totalsRow=false&charset=utf-8",
                        "Account,Name,Amount\n1,Zoë,1.250\n")))
                .containsExactly("1|Zoë|1.25");

        setFile("{\"decimal\":\";\"}").expectProblem(400, "invalid-request", "decimal must be");
        setFile("{\"asIs\":true}").expectProblem(400, "invalid-request", "file.asIs");
        setFile("{\"charset\":\"ansi?\"}").expectProblem(400, "invalid-request", "charset must be");
        assertThat(setFile("null").expect(200).json().get("file").isNull()).isTrue();
        batches.upload(CSV, DRY, file).expectProblem(400, "invalid-request", "charset=");
    }

    @Test
    void aBatchKeepsTheLinesThatWereLeftOut() {
        Answer accepted = batches.upload(CSV, "&totalsRow=true", "June\n\n" + HEADER + "1;Eva;1\n2;Max;2\n;;3\n")
                .expect(202);

        Answer stored = api.get(accepted.header("Location"));

        assertThat(skippedLines(accepted)).containsExactly(1L, 6L);
        assertThat(stored.json().get("skipped")).isEqualTo(accepted.json().get("skipped"));
        assertThat(stored.text("/skipped/0/reason")).contains("Above the header", "June");
        assertThat(stored.text("/skipped/1/reason")).contains("totals");
        assertThat(stored.number("/total")).isEqualTo(2);
    }

    @Test
    void aLongListOfThemEndsInACount() {
        String path = batches.upload(CSV, "&headerLine=501", "note\n".repeat(500) + HEADER + "1;Eva;1\n")
                .expect(202)
                .header("Location");

        Answer stored = api.get(path);

        assertThat(stored.number("/skippedCount")).isEqualTo(500);
        assertThat(skippedLines(stored)).hasSize(201).endsWith(201L);
        assertThat(stored.text("/skipped/200/reason")).contains("300 more", "line 500");
    }

    @Test
    void anExportIsReadAsItsBatchWas() {
        String items = cancelled(batches.upload(CSV, "&decimal=,&asIs=true", HEADER + "1;#N/A;1,250\n2;Max;1.250\n"));

        String export = batches.export(items, CSV);

        assertThat(export).contains("1,#N/A,\"1,250\",cancelled", "2,Max,1250,cancelled");
        assertThat(calls(batches.upload(CSV, DRY, export))).containsExactly("1|#N/A|1.25", "2|Max|1250");
        assertThat(calls(batches.upload(
                        CSV, DRY, export.replace("\"1,250\"", "7").replace("Max,1250", "Max,1.300"))))
                .containsExactly("1|#N/A|7", "2|Max|1300");
        batches.upload(CSV, DRY + "&decimal=.", export).expectProblem(400, "invalid-request", "Line 2 ", "decimal");
    }

    @Test
    void thePoolsDefaultsDoNotMisreadAnExport() {
        String items = cancelled(batches.submit("", "\"items\":[{\"Account\":1,\"Name\":\"Zoë\",\"Amount\":1.250}]"));
        setFile(GERMAN).expect(200);

        String plain = batches.export(items, CSV);
        String forExcel = batches.export(items + "?delimiter=%3B&bom=true", CSV);

        assertThat(forExcel)
                .startsWith("\uFEFFAccount;Name;Amount;sluice_state;")
                .contains(";sluice_batch;", items.split("/", -1)[2]);
        assertThat(calls(batches.upload(CSV, DRY, forExcel))).containsExactly("1|Zoë|1.25");
        batches.upload(CSV, DRY, plain).expectProblem(400, "invalid-request", "Line 2 ", "charset=utf-8");
        assertThat(calls(batches.upload(CSV, DRY + "&charset=utf-8", plain))).containsExactly("1|Zoë|1.25");
    }

    @Test
    void aRepeatFindsItsBatchThoughThePoolWouldNowRefuseTheFile() {
        Batches keyed = batches.with("Idempotency-Key", UUID.randomUUID().toString());
        String file = HEADER + "1;Eva;1.5\n".repeat(30_000);
        String id = keyed.upload(CSV, "", file).expect(202).text("/id");
        setFile(GERMAN).expect(200);

        batches.upload(CSV, DRY, file).expectProblem(400, "invalid-request", "Line 2 ");
        assertThat(keyed.upload(CSV, "", file).expect(202).text("/id")).isEqualTo(id);
        keyed.upload(CSV, "", file + "2;Max;1\n").expectProblem(422, "idempotency-key-reused");
    }

    private Answer setFile(String json) {
        return api.patch(pool, "{\"file\":" + json + "}");
    }

    /** Returns the path of the items. */
    private String cancelled(Answer accepted) {
        String batch = accepted.expect(202).header("Location");
        api.post(batch + "/cancel").expect(200);
        return batch + "/items";
    }
}
