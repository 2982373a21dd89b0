package io.sluice.client.shedlock;

import io.sluice.client.Lease;
import io.sluice.client.SluiceClient;
import java.time.Duration;
import java.util.Optional;
import net.javacrumbs.shedlock.core.ExtensibleLockProvider;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.support.Utils;

/**
 * Keeps the locks of {@code @SchedulerLock} in Sluice.
 *
 * <p>{@code lockAtMostFor} is the TTL, so it says how long a lock outlasts a node that has died. A task that runs for
 * longer keeps its lock, and one whose lock is lost is interrupted.
 */
public final class SluiceLockProvider implements ExtensibleLockProvider {
    private static final Duration SHORTEST_TTL = Duration.ofSeconds(1);
    private static final Duration LONGEST_TTL = Duration.ofHours(24);

    private final SluiceClient sluice;
    private final String prefix;

    /** A lock's key is its name after {@code shedlock/}. */
    public SluiceLockProvider(SluiceClient sluice) {
        this(sluice, "shedlock/");
    }

    public SluiceLockProvider(SluiceClient sluice, String prefix) {
        this.sluice = sluice;
        this.prefix = prefix;
    }

    @Override
    public Optional<SimpleLock> lock(LockConfiguration lock) {
        return sluice.lock(prefix + lock.getName())
                .ttl(ttl(lock.getLockAtMostFor()))
                .holdAtLeast(lock.getLockAtLeastFor())
                .owner(Utils.getHostname())
                .tryAcquire()
                .map(lease -> {
                    lease.interruptOnLoss();
                    return new Held(lease);
                });
    }

    private static Duration ttl(Duration lockAtMostFor) {
        if (lockAtMostFor.compareTo(SHORTEST_TTL) < 0) {
            return SHORTEST_TTL;
        }
        return lockAtMostFor.compareTo(LONGEST_TTL) > 0 ? LONGEST_TTL : lockAtMostFor;
    }

    private record Held(Lease lease) implements SimpleLock {
        @Override
        public void unlock() {
            lease.close();
        }

        /** The lease renews itself, so only {@code lockAtLeastFor} has to be sent. */
        @Override
        public Optional<SimpleLock> extend(Duration lockAtMostFor, Duration lockAtLeastFor) {
            return lease.holdAtLeast(lockAtLeastFor) ? Optional.of(this) : Optional.empty();
        }
    }
}
