package io.sluice.batch;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;
import static org.springframework.http.MediaType.APPLICATION_NDJSON_VALUE;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sluice.json.Json;
import io.sluice.queue.Batch;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.enums.ParameterIn;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;

/** The OpenAPI description of {@code POST /batches}. Its body is streamed, so no parameter can describe it. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Operation(
        operationId = "submitBatch",
        summary = "Submit a batch",
        description = "The batch is stored whole or not at all. A CSV or NDJSON body holds only the items:"
                + " name a pool that has a function, and give the other fields in the query.",
        parameters =
                @Parameter(
                        name = Fingerprint.HEADER,
                        in = ParameterIn.HEADER,
                        description = "A repeat of the request returns the first batch.",
                        schema = @Schema(type = "string")),
        requestBody =
                @RequestBody(
                        required = true,
                        content = {
                            @Content(
                                    mediaType = APPLICATION_JSON_VALUE,
                                    schema = @Schema(implementation = SubmitOperation.BatchRequest.class),
                                    examples = @ExampleObject(SubmitOperation.JSON_EXAMPLE)),
                            @Content(
                                    mediaType = ItemController.CSV,
                                    schema = @Schema(type = "string"),
                                    examples = @ExampleObject("account,amount\n00123,12.50\n00456,7.00\n")),
                            @Content(
                                    mediaType = APPLICATION_NDJSON_VALUE,
                                    schema = @Schema(type = "string"),
                                    examples = @ExampleObject(SubmitOperation.NDJSON_EXAMPLE))
                        }),
        responses = {
            @ApiResponse(
                    responseCode = "202",
                    description = "Stored, and not yet ended.",
                    content =
                            @Content(
                                    mediaType = APPLICATION_JSON_VALUE,
                                    schema = @Schema(implementation = Batch.class))),
            @ApiResponse(
                    responseCode = "200",
                    description = "The batch, which has ended; or the result of a dry run.",
                    content =
                            @Content(
                                    mediaType = APPLICATION_JSON_VALUE,
                                    schema = @Schema(oneOf = {Batch.class, Submissions.DryRun.class})))
        })
@interface SubmitOperation {
    String JSON_EXAMPLE = """
            {"items": [1, 2, 3, 4, 5, 6, 7, 8], "concurrency": 4, "function": {"type": "sleep", "duration": "1s"}}""";

    /** Written as a JSON string, since the OpenAPI document would otherwise show only its first line. */
    String NDJSON_EXAMPLE = """
            "{\\"account\\": \\"00123\\"}\\n{\\"account\\": \\"00456\\"}\\n"
            """;

    record BatchRequest(
            @Schema(description = "One or more JSON values of any kind.", requiredMode = Schema.RequiredMode.REQUIRED)
            List<Object> items,

            @Schema(description = "Required if the pool has none; refused if it has one.")
            Json function,

            @JsonUnwrapped BatchFields fields) {}
}
