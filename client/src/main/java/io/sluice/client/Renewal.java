package io.sluice.client;

import java.time.Duration;
import java.util.Map;

/** Keeps one lease alive. A refusal such as 401 is tried again like an outage, since the token may be changing. */
record Renewal(Hold hold, Duration patience) implements BackgroundCall {
    /** It is rounded up to the next tick of a coarse clock, so that the renewals of many leases share a request. */
    @Override
    public long dueAt() {
        long tick = Long.highestOneBit(Math.max(1, patience.toNanos() / 16));
        return (hold.renewAt() + tick - 1) & -tick;
    }

    @Override
    public long latestAt() {
        return hold.stopAt();
    }

    @Override
    public boolean isWanted() {
        return hold.check();
    }

    @Override
    public LeaseCall call() {
        return LeaseCall.renew(hold.grant.terms(), Map.of());
    }

    @Override
    public boolean settle(Answer answer, long sentAt) {
        if (Grant.isIn(answer)) {
            hold.renewed(new Grant(hold.grant.terms(), sentAt, answer.json()));
        } else if (answer.is(Grant.LOST)) {
            hold.renewed(null);
        } else {
            hold.notRenewed(answer.describe());
            return false;
        }
        return true;
    }

    @Override
    public void failed(RuntimeException cause) {
        hold.notRenewed(cause.toString());
    }
}
