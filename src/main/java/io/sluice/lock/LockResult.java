package io.sluice.lock;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.sluice.common.Problem;
import io.sluice.web.Problems;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** The answer to one {@link LockOperation}. */
@JsonInclude(JsonInclude.Include.NON_NULL)
record LockResult(
        @Schema(description = "The status that the operation's own endpoint would give.", example = "201")
        int status,

        @Schema(description = "With 200 and 201.") @Nullable Grant grant,

        @Schema(description = "With 400 and above.", ref = "Problem") @Nullable
        Map<String, Object> problem,

        @Schema(description = "Seconds, as in the header Retry-After.") @Nullable
        Long retryAfter) {

    static final LockResult RELEASED = new LockResult(HttpStatus.NO_CONTENT.value(), null, null, null);

    static LockResult of(HttpStatus status, Grant grant) {
        return new LockResult(status.value(), grant, null, null);
    }

    static LockResult of(Problem problem) {
        long retryAfter = problem.retryAfterSeconds();
        return new LockResult(problem.status(), null, Problems.body(problem), retryAfter > 0 ? retryAfter : null);
    }
}
