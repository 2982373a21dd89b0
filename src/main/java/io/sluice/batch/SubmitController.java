package io.sluice.batch;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;
import static org.springframework.http.MediaType.APPLICATION_NDJSON_VALUE;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sluice.batch.Submissions.Accepted;
import io.sluice.batch.Submissions.Submission;
import io.sluice.batch.format.FileOptions;
import io.sluice.common.Caller;
import io.sluice.common.EnumNames;
import io.sluice.common.Problem;
import io.sluice.json.Json;
import io.sluice.queue.Batch;
import io.sluice.web.FileSignature;
import io.sluice.web.LongPolls;
import io.sluice.web.ReadsOwnBody;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Takes new batches, as JSON or as files. */
@RestController
@Tag(name = "Batches")
class SubmitController {
    private static final String CSV_EXAMPLE = "account,amount\n00123,12.50\n00456,7.00\n";
    private static final String JSON_EXAMPLE = """
            {"items": [1, 2, 3, 4, 5, 6, 7, 8], "concurrency": 4, "function": {"type": "sleep", "duration": "1s"}}""";

    /** Written as a JSON string, since the OpenAPI document would otherwise show only its first line. */
    private static final String NDJSON_EXAMPLE = """
            "{\\"account\\": \\"00123\\"}\\n{\\"account\\": \\"00456\\"}\\n"
            """;

    private final Submissions submissions;
    private final BatchLongPolls longPolls;
    private final QueryFields queryFields;
    private final ObjectReader fieldsReader;

    /** Only for the OpenAPI document, since the real body is streamed. */
    record BatchRequest(
            @Schema(description = "One or more JSON values of any kind.")
            List<Object> items,

            @Schema(description = "Required if the pool has none; refused if it has one.", ref = "ItemFunction")
            @Nullable
            Json function,

            @JsonUnwrapped BatchFields fields) {}

    SubmitController(Submissions submissions, BatchLongPolls longPolls, QueryFields queryFields, JsonMapper json) {
        this.submissions = submissions;
        this.longPolls = longPolls;
        this.queryFields = queryFields;
        fieldsReader = json.readerFor(BatchFields.class);
    }

    /** Described by {@link #submitFile}, as OpenAPI has one operation for the two. */
    @PostMapping(
            path = "/batches",
            consumes = {APPLICATION_JSON_VALUE, "application/*+json"})
    @ReadsOwnBody
    @Operation(hidden = true)
    Object submitJson(
            @RequestParam @Nullable String dryRun,
            @RequestParam @Nullable Duration wait,
            Caller caller,
            HttpServletRequest request)
            throws IOException {
        Duration timeout = LongPolls.checkWait(wait);
        return answer(submissions.submitJson(submission(request, caller, dryRun, "json"), fieldsReader), timeout);
    }

    @PostMapping(
            path = "/batches",
            consumes = {
                ItemController.CSV,
                FileKind.TSV_TYPE,
                APPLICATION_NDJSON_VALUE,
                FileKind.JSONL_TYPE,
                FileSignature.XLSX
            })
    @ReadsOwnBody(query = {BatchFields.class, FileOptions.class})
    @Operation(
            operationId = "submitBatch",
            summary = "Submit a batch",
            description = "The batch is stored whole or not at all. With a JSON body, the query takes only `dryRun` and"
                    + " `wait`. A file holds only the items: name a pool that has a function, and give the other"
                    + " fields in the query.")
    @RequestBody(
            required = true,
            content = {
                @Content(
                        mediaType = APPLICATION_JSON_VALUE,
                        schema = @Schema(implementation = BatchRequest.class),
                        examples = @ExampleObject(JSON_EXAMPLE)),
                @Content(
                        mediaType = ItemController.CSV,
                        schema = @Schema(type = "string"),
                        examples = @ExampleObject(CSV_EXAMPLE)),
                @Content(
                        mediaType = APPLICATION_NDJSON_VALUE,
                        schema = @Schema(type = "string"),
                        examples = @ExampleObject(NDJSON_EXAMPLE)),
                @Content(mediaType = FileKind.TSV_TYPE, schema = @Schema(type = "string")),
                @Content(mediaType = FileKind.JSONL_TYPE, schema = @Schema(type = "string")),
                @Content(mediaType = FileSignature.XLSX, schema = @Schema(type = "string", format = "binary"))
            })
    @Submits
    Object submitFile(
            @RequestParam @Nullable String dryRun,
            @RequestParam @Nullable Duration wait,
            @Parameter(hidden = true) @RequestParam Map<String, String> parameters,
            Caller caller,
            HttpServletRequest request)
            throws IOException {
        BatchFields fields = queryFields.read(BatchFields.class, parameters);
        FileOptions options = queryFields.read(FileOptions.class, parameters);
        Duration timeout = LongPolls.checkWait(wait);
        // Sorted, and without those that do not shape the batch, so that a repeat has the same fingerprint.
        Map<String, String> shaping = new TreeMap<>(parameters);
        shaping.keySet().removeAll(Set.of("wait", "dryRun", "expectDigest"));
        String query = JsonMapper.shared().writeValueAsString(shaping);
        caller.requirePool(fields.poolName());
        MediaType type = MediaType.parseMediaType(request.getContentType());
        FileKind kind = FileKind.of(type);
        kind.requireUsable(options);
        Submission submission = submission(request, caller, dryRun, EnumNames.of(kind) + " " + query);
        return answer(
                submissions.submitFile(submission, new FileBody(kind, fields, options, type.getCharset())), timeout);
    }

    /** A generated client sends only an operation's first media type, so each kind of sheet has a path too. */
    @PostMapping(path = "/batches/csv", consumes = ItemController.CSV)
    @ReadsOwnBody(query = {BatchFields.class, FileOptions.class})
    @Operation(summary = "Submit a CSV file as a batch", description = "Name a pool that has a function.")
    @RequestBody(
            required = true,
            content =
                    @Content(
                            mediaType = ItemController.CSV,
                            schema = @Schema(type = "string"),
                            examples = @ExampleObject(CSV_EXAMPLE)))
    @Submits
    Object submitCsv(
            @RequestParam @Nullable String dryRun,
            @RequestParam @Nullable Duration wait,
            @Parameter(hidden = true) @RequestParam Map<String, String> parameters,
            Caller caller,
            HttpServletRequest request)
            throws IOException {
        return submitFile(dryRun, wait, parameters, caller, request);
    }

    @PostMapping(path = "/batches/xlsx", consumes = FileSignature.XLSX)
    @ReadsOwnBody(query = {BatchFields.class, FileOptions.class})
    @Operation(summary = "Submit a workbook as a batch", description = "Name a pool that has a function.")
    @RequestBody(
            required = true,
            content = @Content(mediaType = FileSignature.XLSX, schema = @Schema(type = "string", format = "binary")))
    @Submits
    Object submitWorkbook(
            @RequestParam @Nullable String dryRun,
            @RequestParam @Nullable Duration wait,
            @Parameter(hidden = true) @RequestParam Map<String, String> parameters,
            Caller caller,
            HttpServletRequest request)
            throws IOException {
        return submitFile(dryRun, wait, parameters, caller, request);
    }

    private static Submission submission(
            HttpServletRequest request, Caller caller, @Nullable String dryRun, String identity) throws IOException {
        // Taken as a string, so that a bare ?dryRun is refused instead of being read as false and running the batch.
        if (dryRun != null && !dryRun.equals("true") && !dryRun.equals("false")) {
            throw Problem.badRequest("dryRun must be true or false.");
        }
        Charset charset = MediaType.parseMediaType(request.getContentType()).getCharset();
        return new Submission(
                request.getInputStream(),
                request.getContentLengthLong(),
                charset == null ? StandardCharsets.UTF_8 : charset,
                request.getHeader(Fingerprint.HEADER),
                identity,
                "true".equals(dryRun),
                request.getHeader("traceparent"),
                caller);
    }

    private Object answer(Submissions.Result result, Duration timeout) {
        return switch (result) {
            case DryRun preview ->
                ResponseEntity.ok().contentType(MediaType.APPLICATION_JSON).body(preview);
            case Accepted(Batch batch, BatchFields fields) -> longPolls.accept(batch, fields.block(), timeout);
        };
    }
}
