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
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/**
 * Many operations in one request and one command. It has two methods since a full server must tell from a request's first
 * line whether it only renews and releases.
 */
@RestController
@Tag(name = "Locks", description = "Keyed locks with a TTL and a fence")
record LockOperationsController(Store store, LockService locks, LockMetrics metrics) {
    static final String PATH = "/lock-operations";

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
    LockResults operate(@RequestBody LockOperations body, Caller caller) {
        return answer(body, caller, true);
    }

    @PatchMapping(PATH)
    @FastPath
    @Operation(
            operationId = "operateHeldLocks",
            summary = "Renew and release many locks. A busy server lets this in ahead of other requests")
    @io.swagger.v3.oas.annotations.parameters.RequestBody(content = @Content(examples = @ExampleObject(RELEASE_TWO)))
    @ApiResponse(responseCode = "200", description = "A result for each operation, in their order")
    LockResults operateHeld(@RequestBody LockOperations body, Caller caller) {
        return answer(body, caller, false);
    }

    private LockResults answer(LockOperations body, Caller caller, boolean mayAcquire) {
        List<LockChange<LockResult>> changes = new ArrayList<>();
        for (LockOperations.Entry entry : body.checked()) {
            try {
                changes.add(
                        switch (entry) {
                            case LockOperation operation -> check(operation, caller, mayAcquire);
                            case LockOperations.Unreadable(Problem problem) -> throw problem;
                        });
            } catch (Problem refusal) {
                changes.add(new LockChange<>(List.of(), _ -> () -> LockResult.of(refusal)));
            }
        }
        List<LockResult> results = new ArrayList<>(changes.size());
        for (Supplier<LockResult> answer : locks.writeAll(changes)) {
            try {
                results.add(answer.get());
            } catch (Problem refusal) {
                results.add(LockResult.of(refusal));
            }
        }
        return new LockResults(results);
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
