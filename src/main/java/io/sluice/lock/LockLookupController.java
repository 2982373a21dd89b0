package io.sluice.lock;

import static io.sluice.lock.LockUrls.EXAMPLE_KEY;
import static io.sluice.lock.LockUrls.LOCK;
import static io.sluice.lock.LockUrls.LOCKS;

import io.sluice.common.Caller;
import io.sluice.common.ErrorCode;
import io.sluice.common.Page;
import io.sluice.common.Problem;
import io.sluice.common.Require;
import io.sluice.web.FastPath;
import io.sluice.web.LongPolls;
import io.sluice.web.openapi.Refuses;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.enums.ParameterIn;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Shows, watches and lists locks, and changes none. */
@RestController
@Tag(name = "Locks", description = "Keyed locks with a TTL and a fence")
record LockLookupController(WatchResponder watches, LockDirectory directory) {
    record LockList(List<HeldLock> locks, @Nullable String next) {}

    @GetMapping(LOCK)
    @FastPath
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
        String key = LockUrls.allowedKey(request, caller);
        if (wait == null && fence == null) {
            return watches.now(key);
        }
        if (wait == null || fence == null) {
            throw Problem.badRequest("wait and fence go together. ?wait=60s&fence=N answers once that fence no longer"
                    + " holds the key, and with fence=0 once anyone holds it.");
        }
        long watched = LockUrls.parseFence(fence);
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
}
