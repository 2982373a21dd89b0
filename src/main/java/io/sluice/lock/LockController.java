package io.sluice.lock;

import static io.sluice.lock.LockUrls.EXAMPLE_KEY;
import static io.sluice.lock.LockUrls.LOCK;
import static io.sluice.lock.LockUrls.LOCKS;

import io.sluice.common.Caller;
import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.store.Store;
import io.sluice.web.FastPath;
import io.sluice.web.openapi.Refuses;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.enums.ParameterIn;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Acquires, renews and releases. */
@RestController
@Tag(name = "Locks", description = "Keyed locks with a TTL and a fence")
record LockController(Store store, LockService locks, AcquireResponder responder, LockMetrics metrics) {
    private static final String LEASE_ID = "Lease-Id";
    private static final String KEY_RULES =
            "Up to 512 bytes, and may contain /. No control characters, ; \\ % or empty, . or .. segments.";
    private static final String EXAMPLE_LEASE = "try-me-one-key-0001";
    private static final String EXAMPLE_JOINT_LEASE = "try-me-two-keys-0001";
    private static final String ONE_KEY = "{\"ttl\": \"5m\", \"owner\": \"me\", \"lease\": \"" + EXAMPLE_LEASE + "\"}";
    private static final String TWO_KEYS =
            "{\"keys\": [\"accounts/1\", \"accounts/2\"], \"ttl\": \"5m\", \"lease\": \"" + EXAMPLE_JOINT_LEASE + "\"}";

    @Retention(RetentionPolicy.RUNTIME)
    @ApiResponse(
            responseCode = "201",
            description = "Granted",
            content = @Content(schema = @Schema(implementation = Grant.class)))
    @Refuses({ErrorCode.LOCK_HELD, ErrorCode.TOO_MANY_WAITERS, ErrorCode.STOPPING})
    @interface Acquires {}

    @Retention(RetentionPolicy.RUNTIME)
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            content = @Content(examples = @ExampleObject("{\"ttl\": \"5m\"}")))
    @ApiResponse(responseCode = "200", description = "Renewed")
    @Refuses(ErrorCode.LEASE_LOST)
    @interface Renews {}

    @PostMapping(LOCK)
    @FastPath
    @Operation(operationId = "acquireLock", summary = "Acquire a lock, or wait in line for it")
    @Parameter(name = "key", in = ParameterIn.PATH, description = KEY_RULES, example = EXAMPLE_KEY)
    @io.swagger.v3.oas.annotations.parameters.RequestBody(content = @Content(examples = @ExampleObject(ONE_KEY)))
    @Acquires
    @Nullable
    Object acquire(
            @RequestBody(required = false) @Nullable LockRequest body,
            Caller caller,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        LockRequest sent = Objects.requireNonNullElse(body, LockRequest.DEFAULTS);
        return responder.answer(
                sent.forKey(LockUrls.allowedKey(request, caller)),
                sent.checkedWait(),
                new LockAnswers(store, metrics, false),
                response);
    }

    @PostMapping(LOCKS)
    @FastPath
    @Operation(operationId = "acquireLocks", summary = "Acquire several keys, all or none, under one lease and fence")
    @io.swagger.v3.oas.annotations.parameters.RequestBody(content = @Content(examples = @ExampleObject(TWO_KEYS)))
    @Acquires
    @Nullable
    Object acquireAll(
            @RequestBody(required = false) @Nullable LockRequest body, Caller caller, HttpServletResponse response)
            throws IOException {
        LockRequest sent = Objects.requireNonNullElse(body, LockRequest.DEFAULTS);
        Acquisition asked = sent.forItsKeys();
        asked.keys().forEach(caller::requireLock);
        return responder.answer(asked, sent.checkedWait(), new LockAnswers(store, metrics, true), response);
    }

    @PatchMapping(LOCK)
    @FastPath
    @Operation(
            operationId = "renewLock",
            summary = "Renew a lock. It keeps its fence, and never expires sooner than before")
    @Parameter(name = "key", in = ParameterIn.PATH, example = EXAMPLE_KEY)
    @Renews
    Grant renew(
            @Parameter(required = true, example = EXAMPLE_LEASE) @RequestHeader(LEASE_ID) @Nullable String lease,
            @RequestBody(required = false) LockRequest.@Nullable Renewal body,
            Caller caller,
            HttpServletRequest request) {
        List<Hold> holds = locks.renew(
                caller,
                LockUrls.allowedKey(request, caller),
                Leases.required(lease),
                Objects.requireNonNullElse(body, LockRequest.Renewal.DEFAULTS));
        return Grant.of(holds, false, store.now());
    }

    @PatchMapping(LOCKS)
    @FastPath
    @Operation(operationId = "renewLease", summary = "Renew every key of a lease")
    @Renews
    Grant renewAll(
            @Parameter(required = true, example = EXAMPLE_JOINT_LEASE) @RequestHeader(LEASE_ID) @Nullable String lease,
            @RequestBody(required = false) LockRequest.@Nullable Renewal body,
            Caller caller) {
        List<Hold> holds = locks.renew(
                caller, null, Leases.required(lease), Objects.requireNonNullElse(body, LockRequest.Renewal.DEFAULTS));
        return Grant.of(holds, true, store.now());
    }

    @DeleteMapping(LOCK)
    @FastPath
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @Operation(operationId = "releaseLock", summary = "Release a lock, with its lease or by force")
    @Parameter(name = "key", in = ParameterIn.PATH, example = EXAMPLE_KEY)
    @ApiResponse(responseCode = "204", description = "Released")
    @Refuses(ErrorCode.LEASE_LOST)
    void release(
            @Parameter(description = "Required, unless forced.", example = EXAMPLE_LEASE)
                    @RequestHeader(LEASE_ID)
                    @Nullable
                    String lease,
            @Parameter(description = "Admin only: ends every holder's lease.") @RequestParam(defaultValue = "false")
                    boolean force,
            @Parameter(
                            description = "With force: only the holder with this fence.",
                            schema = @Schema(type = "integer", format = "int64"))
                    @RequestParam(required = false)
                    @Nullable
                    String fence,
            Caller caller,
            HttpServletRequest request) {
        String key = LockUrls.allowedKey(request, caller);
        if (force) {
            locks.force(caller, key, fence == null ? null : LockUrls.parseFence(fence));
        } else if (fence == null) {
            locks.release(caller, key, Leases.required(lease));
        } else {
            throw Problem.badRequest("fence goes with force=true. A holder releases with the header Lease-Id alone.");
        }
    }

    @DeleteMapping(LOCKS)
    @FastPath
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @Operation(operationId = "releaseLease", summary = "Release every key of a lease")
    @ApiResponse(responseCode = "204", description = "Released")
    @Refuses(ErrorCode.LEASE_LOST)
    void releaseAll(
            @Parameter(required = true, example = EXAMPLE_JOINT_LEASE) @RequestHeader(LEASE_ID) @Nullable String lease,
            Caller caller) {
        locks.release(caller, null, Leases.required(lease));
    }
}
