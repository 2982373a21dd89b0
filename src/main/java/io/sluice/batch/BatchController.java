package io.sluice.batch;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;
import static org.springframework.http.MediaType.APPLICATION_NDJSON_VALUE;

import io.sluice.batch.Submissions.Accepted;
import io.sluice.batch.Submissions.DryRun;
import io.sluice.batch.format.CsvFile;
import io.sluice.batch.format.CsvLayout;
import io.sluice.batch.format.NdjsonFile;
import io.sluice.common.Caller;
import io.sluice.common.EnumNames;
import io.sluice.common.Page;
import io.sluice.common.Problem;
import io.sluice.common.Require;
import io.sluice.queue.Batch;
import io.sluice.queue.BatchState;
import io.sluice.queue.WhenFull;
import io.sluice.web.LongPolls;
import io.sluice.web.ReadsOwnBody;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Submits batches and shows them. */
@RestController
@Tag(name = "Batches")
class BatchController {
    private static final String WAIT = "Answer when the batch has ended or paused, or after this long (at most `5m`).";
    private static final String FILES_ONLY = "For CSV and NDJSON. A JSON body has it as a field.";

    private final Submissions submissions;
    private final BatchService batches;
    private final Waits waits;
    private final ObjectReader fieldsReader;

    record BatchList(List<Batch> batches, @Nullable String next) {}

    BatchController(Submissions submissions, BatchService batches, Waits waits, JsonMapper json) {
        this.submissions = submissions;
        this.batches = batches;
        this.waits = waits;
        fieldsReader = json.readerFor(BatchFields.class);
    }

    /** Described by {@link #submitFile}, as OpenAPI has one operation for the two. */
    @PostMapping(
            path = "/batches",
            consumes = {APPLICATION_JSON_VALUE, "application/*+json"})
    @ReadsOwnBody
    @Operation(hidden = true)
    Object submitJson(
            @RequestParam(required = false) @Nullable String dryRun,
            @RequestParam(required = false) @Nullable Duration wait,
            Caller caller,
            HttpServletRequest request)
            throws IOException {
        return submit(request, caller, dryRun, wait, "json", (text, items) -> JsonBody.read(text, items, fieldsReader));
    }

    @PostMapping(
            path = "/batches",
            consumes = {ItemController.CSV, APPLICATION_NDJSON_VALUE})
    @ReadsOwnBody
    @SubmitOperation
    Object submitFile(
            @Parameter(
                            description = "Check everything and show the first calls; store and send nothing.",
                            schema = @Schema(type = "boolean"))
                    @RequestParam(required = false)
                    @Nullable
                    String dryRun,
            @Parameter(description = WAIT, schema = @Schema(type = "string")) @RequestParam(required = false) @Nullable
                    Duration wait,
            @Parameter(description = FILES_ONLY) @RequestParam(required = false) @Nullable String pool,
            @Parameter(description = FILES_ONLY) @RequestParam(required = false) @Nullable String name,
            @Parameter(description = FILES_ONLY) @RequestParam(required = false) @Nullable Integer concurrency,
            @Parameter(description = FILES_ONLY) @RequestParam(required = false) @Nullable Integer priority,
            @Parameter(description = FILES_ONLY) @RequestParam(required = false) @Nullable String whenFull,
            @Parameter(description = FILES_ONLY, schema = @Schema(type = "string"))
                    @RequestParam(required = false)
                    @Nullable
                    Duration blockFor,
            @Parameter(description = FILES_ONLY) @RequestParam(required = false) @Nullable Integer maxAttempts,
            @Parameter(description = FILES_ONLY) @RequestParam(required = false) @Nullable String lockKey,
            @Parameter(description = FILES_ONLY) @RequestParam(required = false) @Nullable Boolean ordered,
            @Parameter(description = FILES_ONLY) @RequestParam(required = false) @Nullable Integer pauseAfterFailures,
            @Parameter(description = FILES_ONLY) @RequestParam(required = false) @Nullable Instant startAt,
            @Parameter(description = FILES_ONLY) @RequestParam(required = false) @Nullable String callbackUrl,
            @Parameter(description = "For CSV: one character, or `tab`. By default the header line's.")
                    @RequestParam(required = false)
                    @Nullable
                    String delimiter,
            Caller caller,
            HttpServletRequest request)
            throws IOException {
        String query = identifyingQuery(request);
        BatchFields fields = new BatchFields(
                pool,
                name,
                concurrency,
                priority,
                whenFull == null ? null : EnumNames.parse("whenFull", whenFull, WhenFull.class),
                blockFor,
                maxAttempts,
                lockKey,
                ordered,
                pauseAfterFailures,
                startAt,
                callbackUrl);
        caller.requirePool(fields.poolName());
        if (MediaType.parseMediaType(request.getContentType()).getSubtype().equals("csv")) {
            Character separator = delimiter == null ? null : CsvLayout.delimiter(delimiter);
            return submit(
                    request,
                    caller,
                    dryRun,
                    wait,
                    "csv " + query,
                    (text, items) -> new Contents(fields, null, CsvFile.read(text, separator, items)));
        }
        if (delimiter != null) {
            throw Problem.badRequest("delimiter is for CSV. Leave it out, or send \"Content-Type: text/csv\".");
        }
        return submit(request, caller, dryRun, wait, "ndjson " + query, (text, items) -> {
            NdjsonFile.read(text, items);
            return new Contents(fields, null, null);
        });
    }

    @GetMapping("/batches/{id}")
    @Operation(summary = "Show a batch")
    @ApiResponse(
            responseCode = "200",
            description = "The batch.",
            content = @Content(mediaType = APPLICATION_JSON_VALUE, schema = @Schema(implementation = Batch.class)))
    Object getBatch(
            @PathVariable String id,
            @Parameter(description = WAIT, schema = @Schema(type = "string")) @RequestParam(required = false) @Nullable
                    Duration wait,
            Caller caller) {
        Duration patience = LongPolls.checkWait(wait);
        return waits.show(Rights.batch(batches, id, caller), patience);
    }

    @GetMapping("/batches")
    @Operation(summary = "List batches, newest first")
    BatchList listBatches(
            @RequestParam(required = false) @Nullable String pool,
            @Parameter(
                            schema =
                                    @Schema(
                                            type = "string",
                                            allowableValues = {
                                                "queued",
                                                "running",
                                                "paused",
                                                "succeeded",
                                                "failed",
                                                "cancelled"
                                            }))
                    @RequestParam(required = false)
                    @Nullable
                    String state,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit,
            Caller caller) {
        Set<String> pools = caller.pools();
        if (pool != null && !pool.isEmpty()) {
            caller.requirePool(Require.label("pool", pool, 200));
            pools = Set.of(pool);
        }
        BatchState wanted = state == null || state.isEmpty() ? null : EnumNames.parse("state", state, BatchState.class);
        Page<Batch> page = batches.list(pools, wanted, after, Page.checkLimit(limit));
        return new BatchList(page.entries(), page.next());
    }

    private Object submit(
            HttpServletRequest request,
            Caller caller,
            @Nullable String dryRun,
            @Nullable Duration wait,
            String query,
            Submissions.Format format)
            throws IOException {
        // A bare ?dryRun must never be taken for false.
        if (dryRun != null && !dryRun.equals("true") && !dryRun.equals("false")) {
            throw Problem.badRequest("dryRun must be true or false.");
        }
        Duration patience = LongPolls.checkWait(wait);
        return switch (submissions.submit(request, caller, "true".equals(dryRun), query, format)) {
            case DryRun preview ->
                ResponseEntity.ok().contentType(MediaType.APPLICATION_JSON).body(preview);
            case Accepted(Batch batch, BatchFields fields) -> waits.accept(batch, fields.block(), patience);
        };
    }

    /** The parameters that shape the batch, in a fixed order. */
    private static String identifyingQuery(HttpServletRequest request) {
        Map<String, String> query = new TreeMap<>();
        request.getParameterMap().forEach((name, values) -> {
            if (values[0].isEmpty()) {
                throw Problem.badRequest(
                        "The query parameter " + name + " is empty. Give it a value, or leave it out.");
            }
            query.put(name, values[0]);
        });
        query.remove("wait");
        query.remove("dryRun");
        return JsonMapper.shared().writeValueAsString(query);
    }
}
