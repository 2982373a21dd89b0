package io.sluice.function.http;

import io.sluice.function.Outcome;
import io.sluice.function.http.client.Unsendable;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hc.core5.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/**
 * The current OAuth2 token of one client. However many calls need a new one, it is fetched once, and on a thread of its
 * own, so that one call's timeout does not fail the others.
 */
final class AccessTokens {
    private static final Duration BETWEEN_403_RENEWALS = Duration.ofMinutes(1);
    private static final int TOKENS_HIDDEN = 3;

    record Issued(String value, Duration lifetime) {}

    /** Compared by identity, since an issuer may hand out the same value again. */
    final class Token {
        final String value;

        /** This value and a few before it. An inquiry's answer may quote the token that the call was made with. */
        final List<String> toHide;

        private final Instant renewAt;
        private boolean rejected;

        /** Whether a backend has accepted a call with this token. */
        volatile boolean hasWorked;

        private Token(Issued issued, Instant askedAt) {
            value = issued.value();
            toHide = Stream.concat(Stream.of(value), issuedLately.stream())
                    .limit(TOKENS_HIDDEN)
                    .toList();
            issuedLately = toHide;
            renewAt = askedAt.plus(issued.lifetime().dividedBy(10).multipliedBy(9));
        }

        /** Whether the call may have failed because of this token, and so should be repeated with a new one. */
        boolean mayHaveCaused(Outcome outcome) {
            Integer status = outcome.reply().status();
            boolean notApplied = outcome instanceof Outcome.Refused || outcome instanceof Outcome.NotApplied;
            return notApplied && status != null && shouldReplace(this, status);
        }
    }

    private final Supplier<Issued> endpoint;
    private final InstantSource clock;
    private @Nullable Future<Token> latest;
    private volatile List<String> issuedLately = List.of();
    private Instant next403Renewal = Instant.MIN;

    AccessTokens(Supplier<Issued> endpoint, InstantSource clock) {
        this.endpoint = endpoint;
        this.clock = clock;
    }

    Token current() throws InterruptedException {
        try {
            return latestOrNew().get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Unsendable known ? known : new Unsendable("Could not get an OAuth2 token.");
        }
    }

    /**
     * Whether a call that got this status should be repeated with a new token. Some backends answer 403 to an expired
     * token, but a 403 usually is a real refusal, so it discards a token only once a minute.
     */
    synchronized boolean shouldReplace(Token token, int status) {
        Instant now = clock.instant();
        boolean stale = token.rejected || !now.isBefore(token.renewAt);
        if (status == HttpStatus.SC_FORBIDDEN && !stale && !now.isBefore(next403Renewal)) {
            next403Renewal = now.plus(BETWEEN_403_RENEWALS);
            token.rejected = true;
        }
        token.rejected |= status == HttpStatus.SC_UNAUTHORIZED;
        return (stale || token.rejected) && (status == HttpStatus.SC_FORBIDDEN || status == HttpStatus.SC_UNAUTHORIZED);
    }

    private synchronized Future<Token> latestOrNew() {
        if (latest == null || isSpent(latest)) {
            Instant now = clock.instant();
            latest = CompletableFuture.supplyAsync(() -> new Token(endpoint.get(), now), Thread::startVirtualThread);
        }
        return latest;
    }

    private boolean isSpent(Future<Token> token) {
        return switch (token.state()) {
            case RUNNING -> false;
            case SUCCESS -> token.resultNow().rejected || !clock.instant().isBefore(token.resultNow().renewAt);
            case FAILED, CANCELLED -> true;
        };
    }
}
