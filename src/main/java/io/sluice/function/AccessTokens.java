package io.sluice.function;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The current OAuth2 token of one client. However many calls need a new one, it is fetched once, and on a thread of its
 * own, so that one call's timeout does not fail the others.
 */
final class AccessTokens {
    record Issued(String value, Duration lifetime) {}

    /** Compared by identity, since an issuer may hand out the same value again. */
    static final class Token {
        final String value;
        private final Instant renewAt;
        private volatile boolean rejected;

        private Token(Issued issued, Instant askedAt) {
            value = issued.value();
            renewAt = askedAt.plus(issued.lifetime().dividedBy(10).multipliedBy(9));
        }

        void reject() {
            rejected = true;
        }
    }

    private final Supplier<Issued> endpoint;
    private final InstantSource clock;
    private @Nullable Future<Token> latest;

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
