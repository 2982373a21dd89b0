package io.sluice.lock;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.sluice.common.ErrorCode;
import io.sluice.common.Problem;
import io.sluice.store.Micros;
import io.sluice.store.Row;
import io.sluice.store.Sql;
import io.sluice.store.Store;
import io.sluice.store.Tx;
import io.sluice.web.LongPolls;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Takes, renews, releases and lists the permits of a pool, whose name the caller has checked. See {@link PermitLine}. */
@Service
public final class Permits {
    /** No caller's lease has a colon, so a request about locks can never touch a permit with the same lease. */
    private static final String LEASE_PREFIX = "permit:";

    private static final String HELD = "FROM lock_holds WHERE key = ? AND lease IS NOT NULL AND expires_at > ?";

    private final Store store;
    private final LockStore locks;
    private final AcquireResponder responder;

    public record PermitRequest(
            @Schema(defaultValue = "30s", description = FieldDescriptions.TTL) @Nullable
            Duration ttl,

            @JsonProperty("wait") @Schema(defaultValue = "0s", description = FieldDescriptions.WAIT) @Nullable
            Duration longestWait,

            @Schema(description = FieldDescriptions.OWNER) @Nullable
            String owner,

            @Schema(description = "16 to 128 of A-Za-z0-9_-, new for each permit. Choosing it makes a repeat safe.")
            @Nullable
            String lease) {
        public static final PermitRequest DEFAULTS = new PermitRequest(null, null, null, null);
    }

    public record PermitRenewal(
            @Schema(description = "From now. By default the permit's own.") @Nullable
            Duration ttl) {}

    /** A permit as its holder sees it. */
    public record Permit(
            @Schema(description = FieldDescriptions.GRANTED_LEASE)
            String lease,

            @Nullable String owner,
            Duration ttl,
            Instant expiresAt,

            @Schema(description = FieldDescriptions.EXPIRES_IN_MS)
            long expiresInMs) {
        static Permit of(Hold hold, long now) {
            Grant grant = Grant.of(List.of(hold), false, now);
            String lease = grant.lease().substring(LEASE_PREFIX.length());
            return new Permit(lease, grant.owner(), grant.ttl(), grant.expiresAt(), grant.expiresInMs());
        }
    }

    /** A permit as anyone sees it: without its lease. */
    public record PermitHolder(@Nullable String owner, Instant acquiredAt, Instant expiresAt) {}

    public record PermitHolders(
            List<PermitHolder> holders,

            @Schema(description = "How many requests are in line.")
            long waiting) {}

    Permits(Store store, LockStore locks, AcquireResponder responder) {
        this.store = store;
        this.locks = locks;
        this.responder = responder;
    }

    /**
     * Returns null if it has written the answer, and otherwise the parked request, which the controller returns.
     *
     * @param onRefusal run if the answer is that the pool is full
     */
    public @Nullable Object acquire(
            String pool, PermitRequest request, Runnable onRefusal, HttpServletResponse response) throws IOException {
        return responder.answer(
                acquisition(pool, request),
                LongPolls.checkWait(request.longestWait()),
                new PermitAnswers(store, onRefusal),
                response);
    }

    static Acquisition acquisition(String pool, PermitRequest request) {
        return new LockRequest(null, request.ttl(), null, request.owner(), request.lease(), Mode.SHARED, null, null)
                .forKey(PermitLine.keyOf(pool))
                .withLeasePrefix(LEASE_PREFIX);
    }

    public Permit renew(String pool, @Nullable String lease, @Nullable Duration ttl) {
        Long micros = new LockRequest.Renewal(ttl, null).checkedTtl();
        Hold renewed = change(
                pool,
                lease,
                (tx, own) -> locks.rules(tx).renew(List.of(own), micros, 0).getFirst());
        return Permit.of(renewed, store.now());
    }

    /**
     * Ends a lease, or throws if it holds no permit.
     *
     * @param coolsDown whether the backend may still be working on the holder's call
     * @param inSameCommit run if the lease was held
     */
    public void release(String pool, @Nullable String lease, boolean coolsDown, Consumer<Tx> inSameCommit) {
        change(pool, lease, (tx, own) -> {
            inSameCommit.accept(tx);
            if (coolsDown) {
                locks.permitsOf(tx, pool).coolDown(own);
            } else {
                locks.rules(tx).release(List.of(own));
            }
            return own;
        });
    }

    private Hold change(String pool, @Nullable String lease, BiFunction<Tx, Hold, Hold> change) {
        String given = Leases.required(lease);
        String key = PermitLine.keyOf(pool);
        List<Hold> changed = !Leases.isWellFormed(given)
                ? List.of()
                : store.write(tx -> locks.rules(tx).holdsOf(LEASE_PREFIX + given, key).stream()
                        .map(own -> change.apply(tx, own))
                        .toList());
        if (changed.isEmpty()) {
            throw new Problem(
                    ErrorCode.LEASE_LOST,
                    "That lease holds no permit of this pool: it has expired, was released or never held one."
                            + " Stop the call that it covered, and ask again with a new lease.");
        }
        return changed.getFirst();
    }

    public PermitHolders holders(String pool) {
        String key = PermitLine.keyOf(pool);
        return store.read(sql -> new PermitHolders(
                sql.list(
                        "SELECT owner, acquired_at, expires_at " + HELD + " ORDER BY fence",
                        row -> new PermitHolder(
                                row.textOrNull(), Micros.toInstant(row.number()), Micros.toInstant(row.number())),
                        key,
                        store.now()),
                sql.one("SELECT count(*) FROM lock_waiters WHERE key = ?", Row::number, key)));
    }

    /** How many of the pool's permits are held. */
    public int count(Sql sql, String pool) {
        return sql.one("SELECT count(*) " + HELD, Row::integer, PermitLine.keyOf(pool), store.now());
    }
}
