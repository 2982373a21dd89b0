package io.sluice.dispatch;

import io.sluice.function.Terms;
import io.sluice.queue.Moment;
import io.sluice.queue.ReadyItems.Ready;
import io.sluice.queue.Stage;
import io.sluice.store.Micros;
import java.time.Duration;

/** Whether an item that is ready may be sent now. It does no I/O. */
final class ClaimRules {
    /** After this long, an item that only ever fails is taken to be at fault, so that its lock key goes on. */
    private static final long FREE_PROBES_FOR = Duration.ofHours(1).toNanos();

    private ClaimRules() {}

    /**
     * Since an item in doubt was queued, the pool's function may have changed, or the backend have forgotten the key.
     * Only someone who retries it when the key is already forgotten has taken that risk on.
     */
    static boolean isSafeToSend(Ready item, Terms terms, long now) {
        if (item.stage() != Stage.DOUBTED) {
            return true;
        } else if (item.repeats() && !terms.effect().repeatable()) {
            return false;
        }
        Duration keyLife = terms.idempotentFor();
        long forgottenAt = keyLife == null ? Moment.NEVER : keySentAt(item, now) + Micros.of(keyLife);
        return now < forgottenAt || (!item.repeats() && item.retriedAt() >= forgottenAt);
    }

    /** When its Idempotency-Key was first sent, if it is sent now. */
    static long keySentAt(Ready item, long now) {
        return item.attempts() > item.keyBase() && item.keySentAt() != null ? item.keySentAt() : now;
    }

    /** Such an attempt is saved for later while the batch has untried items, which can show whether it is an outage. */
    static boolean isLastAttemptInOutage(Ready item, int maxAttempts, StepRequest.Backend backend) {
        int used = item.attempts() - item.attemptBase();
        return used > 0 && used + 1 == maxAttempts && backend.seemsDownAfter(used);
    }

    /** The untried items of a lock key may not overtake, so its first item probes for them, and uses no attempt. */
    static boolean mayProbeForFree(Ready item, StepRequest.Backend backend) {
        return item.lockKey() != null
                && backend.downFor() < FREE_PROBES_FOR
                && backend.streaks().refusedOutright() > 0;
    }
}
