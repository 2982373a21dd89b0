package io.sluice.web.openapi;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.springframework.http.MediaType.APPLICATION_PROBLEM_JSON_VALUE;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.sluice.common.EnumNames;
import io.sluice.common.ErrorCode;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.headers.Header;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.responses.ApiResponses;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.customizers.OperationCustomizer;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.web.method.HandlerMethod;

/** Gives each operation an answer for each status of its problems, which names their codes. */
@Component
final class ApiProblems implements OperationCustomizer {
    private static final List<ErrorCode> OF_ANY_REQUEST = List.of(
            ErrorCode.INVALID_REQUEST,
            ErrorCode.UNAUTHORIZED,
            ErrorCode.FORBIDDEN,
            ErrorCode.INTERNAL_SERVER_ERROR,
            ErrorCode.SERVICE_UNAVAILABLE,
            ErrorCode.STORE_UNAVAILABLE,
            ErrorCode.ISSUER_UNAVAILABLE);
    private static final List<ErrorCode> OF_A_BODY =
            List.of(ErrorCode.REQUEST_TIMEOUT, ErrorCode.TOO_LARGE, ErrorCode.UNSUPPORTED_MEDIA_TYPE);
    private static final List<ErrorCode> OF_MISUSED_HTTP = List.of(
            ErrorCode.NOT_FOUND,
            ErrorCode.METHOD_NOT_ALLOWED,
            ErrorCode.NOT_ACCEPTABLE,
            ErrorCode.PRECONDITION_FAILED,
            ErrorCode.TOO_LARGE,
            ErrorCode.UNSUPPORTED_MEDIA_TYPE,
            ErrorCode.REQUESTED_RANGE_NOT_SATISFIABLE,
            ErrorCode.EXPECTATION_FAILED,
            ErrorCode.NOT_IMPLEMENTED,
            ErrorCode.HTTP_VERSION_NOT_SUPPORTED);

    /** Only for the document, since {@link io.sluice.web.Problems} writes the real one. */
    @Schema(description = "An RFC 9457 problem.")
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Problem(
            @Schema(example = "urn:sluice:problem:invalid-request")
            String type,

            @Schema(example = "Bad Request") String title,
            @Schema(example = "400") int status,

            @Schema(description = "Stable, for programs.", example = "invalid-request")
            String code,

            @Schema(description = "The cause and the fix, for people.")
            String detail,

            @Schema(description = "The lock key or itemKey that is in the way.") @Nullable
            String key,

            @Schema(description = "With lock-held: up to 100 of the key's holders.", ref = "Holder") @Nullable
            List<Object> holders,

            @Schema(description = "The earlier batch of a duplicate.") @Nullable
            String batch,

            @Schema(description = "The item at fault, from 0.") @Nullable
            Integer index,

            @Schema(description = "The line at fault, from 1.") @Nullable
            Long line,

            @Schema(description = "Query parameters, such as asIs=true, that the advice in detail names.") @Nullable
            List<String> options,

            @Schema(description = "The media type that the advice in detail names for the file.") @Nullable
            String contentType,

            @Schema(description = "With not-as-expected: how many items the retry would match.") @Nullable
            Integer matching) {}

    @Override
    public Operation customize(Operation operation, HandlerMethod endpoint) {
        Set<ErrorCode> codes = EnumSet.copyOf(OF_ANY_REQUEST);
        if (operation.getRequestBody() != null) {
            codes.addAll(OF_A_BODY);
        }
        Stream.of(MergedAnnotations.from(endpoint.getMethod()), MergedAnnotations.from(endpoint.getBeanType()))
                .flatMap(annotations -> annotations.stream(Refuses.class))
                .forEach(refuses -> codes.addAll(List.of(refuses.synthesize().value())));
        ApiResponses answers = operation.getResponses();
        codes.stream()
                .collect(groupingBy(ErrorCode::status, TreeMap::new, toList()))
                .forEach((status, some) -> {
                    ApiResponse answer = answer(names(some));
                    if (status == 429 || status == 503 || some.contains(ErrorCode.LOCK_HELD)) {
                        answer.addHeaderObject(
                                HttpHeaders.RETRY_AFTER,
                                new Header().description("Seconds.").schema(ApiSchemas.of("integer")));
                    }
                    answers.addApiResponse(status.toString(), answer);
                });
        answers.addApiResponse("default", answer("A misuse of HTTP: " + names(OF_MISUSED_HTTP)));
        return operation;
    }

    private static String names(Collection<ErrorCode> codes) {
        return codes.stream().map(code -> "`" + EnumNames.of(code) + "`").collect(joining(", "));
    }

    private static ApiResponse answer(String description) {
        MediaType problem = new MediaType().schema(ApiSchemas.placeholder(Problem.class));
        return new ApiResponse()
                .description(description)
                .content(new Content().addMediaType(APPLICATION_PROBLEM_JSON_VALUE, problem));
    }
}
