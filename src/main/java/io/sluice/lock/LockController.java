package io.sluice.lock;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.common.Caller;
import io.sluice.common.ErrorCode;
import io.sluice.common.Page;
import io.sluice.common.Problem;
import io.sluice.common.Require;
import io.sluice.store.Store;
import io.sluice.web.LongPolls;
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
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.util.UriUtils;

@RestController
@Tag(name = "Locks", description = "Keyed locks with a TTL and a fence")
record LockController(
        Store store,
        LockService locks,
        AcquireResponder responder,
        WatchResponder watches,
        LockDirectory directory,
        LockMetrics metrics) {
    private static final String LOCKS = "/locks";
    private static final String LOCK = "/locks/{*key}";
    private static final String LEASE_ID = "Lease-Id";
    private static final String KEY_RULES =
            "Up to 512 bytes, and may contain /. No control characters, ; \\ % or empty, . or .. segments.";
    private static final String EXAMPLE_KEY = "reports/daily";
    private static final String EXAMPLE_LEASE = "try-me-one-key-0001";
    private static final String EXAMPLE_JOINT_LEASE = "try-me-two-keys-0001";
    private static final String ONE_KEY = "{\"ttl\": \"5m\", \"owner\": \"me\", \"lease\": \"" + EXAMPLE_LEASE + "\"}";
    private static final String TWO_KEYS =
            "{\"keys\": [\"accounts/1\", \"accounts/2\"], \"ttl\": \"5m\", \"lease\": \"" + EXAMPLE_JOINT_LEASE + "\"}";

    record LockList(List<HeldLock> locks, @Nullable String next) {}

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
                sent.forKey(key(request, caller)),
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
                key(request, caller),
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
        String key = key(request, caller);
        if (force) {
            locks.force(caller, key, fence == null ? null : parseFence(fence));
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

    @GetMapping(LOCK)
    @Shortcut
    @Operation(operationId = "getLock", summary = "See who holds a lock, or wait until that changes")
    @Parameter(name = "key", in = ParameterIn.PATH, example = EXAMPLE_KEY)
    @ApiResponse(
            responseCode = "200",
            description = "Held",
            content = @Content(schema = @Schema(implementation = HeldLock.class)))
    @Refuses({ErrorCode.LOCK_NOT_FOUND, ErrorCode.TOO_MANY_WAITERS})
    Object get(
            @Parameter(description = "With fence: how long to wait for the change, at most 5m.")
                    @RequestParam(required = false)
                    @Nullable
                    Duration wait,
            @Parameter(
                            description =
                                    "With wait: answers once this fence no longer holds the key, or with 0 once anyone does.",
                            schema = @Schema(type = "integer", format = "int64"))
                    @RequestParam(required = false)
                    @Nullable
                    String fence,
            Caller caller,
            HttpServletRequest request) {
        String key = key(request, caller);
        if (wait == null && fence == null) {
            return watches.now(key);
        }
        if (wait == null || fence == null) {
            throw Problem.badRequest("wait and fence go together. ?wait=60s&fence=N answers once that fence no longer"
                    + " holds the key, and with fence=0 once anyone holds it.");
        }
        long watched = parseFence(fence);
        if (watched < 0) {
            throw Problem.badRequest("fence must be a holder's fence, or 0 to wait for any holder.");
        }
        return watches.onChange(key, watched, LongPolls.checkWait(wait));
    }

    @GetMapping(LOCKS)
    @Operation(operationId = "listLocks", summary = "List the held locks, in the order of their keys")
    LockList list(
            @Parameter(description = "Taken literally.") @RequestParam(defaultValue = "") String prefix,
            @Parameter(description = "Only the keys that were granted together under this fence.")
                    @RequestParam(defaultValue = "0")
                    long fence,
            @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String after,
            Caller caller) {
        Require.label("prefix", prefix, LockKeys.MAX_BYTES);
        Page<HeldLock> page = directory.list(prefix, caller.lockPrefixes(), fence, after, Page.checkLimit(limit));
        return new LockList(page.entries(), page.next());
    }

    /** Reads the key from the raw URL: a path variable would have lost {@code ;parameters} and undecodable bytes. */
    private static String key(HttpServletRequest request, Caller caller) {
        String path = request.getRequestURI();
        int slash = path.indexOf('/', request.getContextPath().length() + 1);
        String key = slash < 0 ? "" : decode(path.substring(slash + 1));
        LockKeys.check(key);
        caller.requireLock(key);
        return key;
    }

    private static String decode(String encoded) {
        if (encoded.indexOf('%') < 0) {
            return encoded;
        }
        try {
            byte[] bytes = UriUtils.decode(encoded, ISO_8859_1).getBytes(ISO_8859_1);
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException | IllegalArgumentException e) {
            throw Problem.badRequest("A lock key in a URL must be percent-encoded UTF-8.");
        }
    }

    /** Spring would bind an empty {@code fence=} (an unset shell variable) to null, which forces out every holder. */
    private static long parseFence(String fence) {
        try {
            return Long.parseLong(fence);
        } catch (NumberFormatException e) {
            throw Problem.badRequest("fence must be a holder's fence, a whole number.");
        }
    }
}
