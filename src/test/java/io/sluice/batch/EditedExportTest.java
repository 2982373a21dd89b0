package io.sluice.batch;

import static io.sluice.batch.Batches.CSV;
import static io.sluice.batch.Payouts.DRY;
import static io.sluice.batch.Payouts.calls;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Exports that a person or a spreadsheet has changed before they are uploaded. */
@ParameterizedClass
@EnumSource(StoreKind.class)
class EditedExportTest {
    private static final String HEADER = "Account,Name,Amount";

    private final Api api;
    private final Batches batches;
    private String batch = "";

    EditedExportTest(StoreKind kind) {
        api = Server.shared(kind).api();
        batches = Payouts.pool(api);
    }

    @Test
    void oneThatHasLostAColumnByWhichItIsKnownIsRefused() {
        for (String own : List.of(
                "sluice_state,sluice_batch",
                "sluice_index,sluice_error",
                "sluice_state,Memo",
                "SLUICE_STATE,SLUICE_INDEX")) {
            refused(HEADER + "," + own + "\n1,Eva,5,succeeded,0\n", "Line 1 ", "remove all the sluice_ columns");
        }
    }

    @Test
    void aRowMustNameItsBatchIfTheColumnIsThere() {
        String export = export("", "1,Eva,5");
        for (String id : List.of("", "12345")) {
            String edited = export.replace(batch, id);
            refused(edited, "Line 2 ", "name no item");
            refused(edited.replace("cancelled,0,", "cancelled,,"), "Line 2 ", "name no item");
            assertThat(calls(dryRun("", edited.replace("cancelled", "")))).containsExactly("1|Eva|5");
        }
        assertThat(calls(dryRun("", export.replace(",sluice_batch", "").replace("," + batch, ""))))
                .containsExactly("1|Eva|5");
    }

    @Test
    void digitsThatASpreadsheetLostAreRefused() {
        String export = export("", "00123,Eva,5", "4111111111111119,Max,7");
        String withoutZeros = export.replace("00123,", "123,");

        refused(withoutZeros, "Line 2 ", "\"Account\"", "asIs=true");
        refused(withoutZeros.replace("cancelled", ""), "Line 2 ", "\"Account\"");
        refused(export.replace("1119,", "1110,"), "Line 3 ", "\"Account\"");
        refused(export.replace("1119,", "1120,"), "Line 3 ", "\"Account\"");
        assertThat(calls(dryRun("&asIs=true", withoutZeros))).startsWith("123|Eva|5");
        assertThat(calls(dryRun("", export.replace("00123,", "124,").replace("\n41", "\n51"))))
                .containsExactly("124|Eva|5", "5111111111111119|Max|7");
    }

    @Test
    void everyRowOfALongExportIsCompared() {
        String export = export("", "1,Eva,5\n".repeat(2_500) + "007,Max,7");

        refused(export.replace("007,Max", "7,Max"), "Line 2502 ");
    }

    @Test
    void asIsIsInheritedOnlyForCellsThatTheItemHad() {
        String export = export("&asIs=true", "123456789012345678,#N/A,5", "007,Max,7");

        assertThat(calls(dryRun("", export.replace("#N/A,5", "#N/A,6")))).startsWith("123456789012345678|#N/A|6");
        refused(export.replace("123456789012345678", "1.23457E+17"), "Line 2 ", "\"Account\"");
        refused(export.replace("007,Max", "7,Max"), "Line 3 ", "\"Account\"");
    }

    @Test
    void anAmountThatWasSavedInAnotherLocaleIsRefused() {
        String points = export("&decimal=.", "1,Eva,1250").replace(',', ';');
        refused(points.replace(";1250;", ";1.250;"), "Line 2 ", "\"Amount\"", "other decimal mark");
        assertThat(calls(dryRun("", points.replace(";1250;", ";1.25;")))).containsExactly("1|Eva|1.25");

        String commas = export("&decimal=,", "1,Eva,1250", "2,Max,\"2,500\"");
        refused(commas.replace(",1250,", ",\"1,250\","), "Line 2 ", "other decimal mark");
        refused(commas.replace("\"2,500\"", "2.500"), "Line 3 ", "other decimal mark");
        assertThat(calls(dryRun("", commas.replace("Max", "Mia")))).containsExactly("1|Eva|1250", "2|Mia|2.5");
    }

    private String export(String query, String... rows) {
        batch = batches.upload(CSV, query, HEADER + "\n" + String.join("\n", rows) + "\n")
                .expect(202)
                .text("/id");
        api.post("/batches/" + batch + "/cancel").expect(200);
        return batches.export("/batches/" + batch + "/items", CSV);
    }

    private Answer dryRun(String query, String file) {
        return batches.upload(CSV, DRY + query, file);
    }

    private void refused(String file, String... words) {
        batches.upload(CSV, "", file).expectProblem(400, "invalid-request", words);
    }
}
