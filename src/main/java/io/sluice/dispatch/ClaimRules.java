package io.sluice.dispatch;

import io.sluice.function.Task;
import io.sluice.function.Terms;
import io.sluice.function.run.Inquiring;
import io.sluice.queue.BatchRow;
import io.sluice.queue.Moment;
import io.sluice.queue.Pick;
import io.sluice.queue.ReadyItem;
import io.sluice.queue.Stage;
import io.sluice.store.Micros;
import java.time.Duration;

/** Whether an item that is ready may be sent now. It does no I/O. */
final class ClaimRules {
    /** After this long, an item that keeps failing uses up attempts again, so it cannot block its lockKey for ever. */
    private static final long FREE_PROBES_FOR = Duration.ofHours(1).toNanos();

    private ClaimRules() {}

    /**
     * Since an item in doubt was queued, the pool's function may have changed, or the backend have forgotten the key.
     * Only someone who retries it when the key is already forgotten has taken that risk on.
     */
    static boolean isSafeToSend(ReadyItem item, Terms terms, long now) {
        if (item.stage() != Stage.DOUBTED) {
            return true;
        } else if (item.repeats() && !terms.effect().repeatable()) {
            return false;
        }
        Duration keyLife = terms.idempotentFor();
        long forgottenAt = keyLife == null ? Moment.NEVER : keySentAt(item, now) + Micros.of(keyLife);
        return now < forgottenAt || (!item.repeats() && item.retriedAt() >= forgottenAt);
    }

    /** When its Idempotency-Key was first sent, or {@code now} if this is the first time. */
    static long keySentAt(ReadyItem item, long now) {
        return item.attempts() > item.keyBase() && item.keySentAt() != null ? item.keySentAt() : now;
    }

    /** Whether this is the item's last attempt and its backend seems down. Fresh items are then sent first. */
    static boolean isLastAttemptInOutage(ReadyItem item, int maxAttempts, StepRequest.Backend backend) {
        int used = item.attempts() - item.attemptBase();
        return used > 0 && used + 1 == maxAttempts && backend.seemsDownAfter(used);
    }

    /** In an outage only a lockKey's first item can test the backend, so its tries do not count as attempts. */
    static boolean mayProbeForFree(ReadyItem item, StepRequest.Backend backend) {
        return item.lockKey() != null
                && backend.downFor() < FREE_PROBES_FOR
                && backend.streaks().refusedOutright() > 0;
    }

    /** While its backend is down, or the batch awaits recovery, a function with a probe sends that before each item. */
    static Purpose purpose(Task function, BatchRow batch, StepRequest.Backend backend) {
        if (Inquiring.probeOf(function) == null || (backend.allowance() > 0 && !batch.awaitsRecovery())) {
            return Purpose.CALL;
        }
        return backend.probePassed() ? Purpose.ADMITTED_CALL : Purpose.PROBE;
    }

    /**
     * An item that has been offered a lock key goes first, since the key is kept for it only for a moment. So do
     * inquiries, unless the backend is down and must be tested with other items too.
     */
    static Pick pick(BatchRow batch, StepRequest.Backend backend) {
        boolean hasInquiries = batch.count(Stage.CONFIRMING) > 0 && backend.allowance() > 0;
        return batch.cursor().dueAt() == KeyWaits.OFFERED || hasInquiries ? Pick.RETRIES_FIRST : backend.pick();
    }
}
