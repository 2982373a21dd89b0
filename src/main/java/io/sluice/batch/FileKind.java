package io.sluice.batch;

import io.sluice.batch.format.FileOptions;
import io.sluice.common.Problem;
import io.sluice.web.FileSignature;
import org.springframework.http.MediaType;

/** The kinds of file that hold a batch's items. */
enum FileKind {
    CSV,
    TSV,
    NDJSON,
    XLSX;

    static final String TSV_TYPE = "text/tab-separated-values";
    static final String JSONL_TYPE = "application/jsonl";

    static FileKind of(MediaType type) {
        if ("absent"
                .equalsIgnoreCase(String.valueOf(type.getParameter("header")).replace("\"", ""))) {
            throw Problem.badRequest("Content-Type says header=absent, but columns are known only by their names. Add a"
                    + " first line that names them, and leave header=absent out.");
        }
        return switch (type.getType() + "/" + type.getSubtype()) {
            case ItemController.CSV -> CSV;
            case TSV_TYPE -> TSV;
            case FileSignature.XLSX -> XLSX;
            default -> NDJSON;
        };
    }

    /** Refuses an option that would do nothing, since its sender must have meant another kind of file. */
    void requireUsable(FileOptions options) {
        boolean sheet = this != NDJSON;
        boolean csv = sheet && this != XLSX;
        refuseIf(!csv && options.delimiter() != null, "delimiter", "CSV");
        refuseIf(!csv && options.multilineCells() != null, "multilineCells", "CSV");
        refuseIf(this == XLSX && options.charset() != null, "charset", "CSV and NDJSON");
        refuseIf(this != XLSX && options.sheet() != null, "sheet", "workbooks");
        refuseIf(!sheet && options.decimal() != null, "decimal", "CSV and workbooks");
        refuseIf(!sheet && options.totalsRow() != null, "totalsRow", "CSV and workbooks");
        refuseIf(!sheet && options.headerLine() != null, "headerLine", "CSV and workbooks");
    }

    private static void refuseIf(boolean useless, String option, String kinds) {
        if (useless) {
            throw Problem.badRequest("%s is for %s. Leave it out, or check the Content-Type.".formatted(option, kinds));
        }
    }
}
