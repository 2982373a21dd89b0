package io.sluice.lock;

import io.sluice.common.Caller;
import io.sluice.common.Problem;
import io.sluice.store.Store;
import io.sluice.web.FastPath;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/**
 * Applies many operations in one request and one write. PATCH is POST without acquires: a full server lets renewals and
 * releases in first, and sees only a request's first line when it chooses.
 */
@RestController
@Tag(name = "Locks", description = "Keyed locks with a TTL and a fence")
record LockOperationsController(Store store, LockService locks, LockMetrics metrics) {
    private static final String PATH = "/lock-operations";

    private static final String ACQUIRE_TWO = """
            {"operations": [{"action": "acquire", "key": "orders/1", "ttl": "5m", "lease": "try-me-operation-0001"},
                            {"action": "acquire", "key": "orders/2", "ttl": "5m", "lease": "try-me-operation-0002"}]}""";
    private static final String RELEASE_TWO = """
            {"operations": [{"action": "release", "key": "orders/1", "lease": "try-me-operation-0001"},
                            {"action": "release", "key": "orders/2", "lease": "try-me-operation-0002"}]}""";

    record LockResults(List<LockResult> results) {}

    @PostMapping(PATH)
    @FastPath
    @Operation(
            operationId = "operateLocks",
            summary = "Acquire, renew and release many locks, each with its own result")
    @io.swagger.v3.oas.annotations.parameters.RequestBody(content = @Content(examples = @ExampleObject(ACQUIRE_TWO)))
    @ApiResponse(responseCode = "200", description = "A result for each operation, in their order")
    ResponseEntity<LockResults> operate(@RequestBody LockOperations body, Caller caller) {
        return answer(body, caller, true);
    }

    @PatchMapping(PATH)
    @FastPath
    @Operation(
            operationId = "operateHeldLocks",
            summary = "Renew and release many locks. A busy server lets this in ahead of other requests")
    @io.swagger.v3.oas.annotations.parameters.RequestBody(content = @Content(examples = @ExampleObject(RELEASE_TWO)))
    @ApiResponse(responseCode = "200", description = "A result for each operation, in their order")
    ResponseEntity<LockResults> operateHeld(@RequestBody LockOperations body, Caller caller) {
        return answer(body, caller, false);
    }

    /** The type is set here so that an unusual Accept header cannot cause a 406 for locks that were granted. */
    private ResponseEntity<LockResults> answer(LockOperations body, Caller caller, boolean mayAcquire) {
        List<LockChange<LockResult>> changes = body.checked().stream()
                .map(entry -> changeFor(entry, caller, mayAcquire))
                .toList();
        List<LockResult> results = locks.writeAll(changes).stream()
                .map(LockOperationsController::resultOf)
                .toList();
        return ResponseEntity.ok().contentType(MediaType.APPLICATION_JSON).body(new LockResults(results));
    }

    private LockChange<LockResult> changeFor(LockOperations.Entry entry, Caller caller, boolean mayAcquire) {
        try {
            return switch (entry) {
                case LockOperation operation -> check(operation, caller, mayAcquire);
                case LockOperations.Unreadable(Problem problem) -> refused(problem);
            };
        } catch (Problem refusal) {
            return refused(refusal);
        }
    }

    /** Changes nothing, and keeps the refusal's place among the results. */
    private static LockChange<LockResult> refused(Problem refusal) {
        return new LockChange<>(List.of(), _ -> () -> LockResult.of(refusal));
    }

    private static LockResult resultOf(Supplier<LockResult> answer) {
        try {
            return answer.get();
        } catch (Problem refusal) {
            return LockResult.of(refusal);
        }
    }

    private LockChange<LockResult> check(LockOperation operation, Caller caller, boolean mayAcquire) {
        LockOperation.Action action = operation.checkedAction();
        String key = operation.checkedKey();
        caller.requireLock(key);
        return switch (action) {
            case ACQUIRE -> {
                if (!mayAcquire) {
                    throw Problem.badRequest("PATCH only renews and releases. Use POST to acquire.");
                }
                yield locks.toAcquire(operation.asRequest().forKey(key)).map(this::acquired);
            }
            case RENEW ->
                locks.toRenew(caller, key, operation.requiredLease(), operation.asRenewal())
                        .map(holds -> LockResult.of(HttpStatus.OK, Grant.of(holds, false, store.now())));
            case RELEASE ->
                locks.toRelease(caller, key, operation.requiredLease()).map(_ -> LockResult.RELEASED);
        };
    }

    private LockResult acquired(AcquireResult result) {
        LockAnswers answers = new LockAnswers(store, metrics, false);
        return result instanceof AcquireResult.Granted granted
                ? LockResult.of(HttpStatus.CREATED, answers.granted(granted))
                : LockResult.of(answers.denied((AcquireResult.Denied) result));
    }
}
