package io.sluice.function.run;

import io.sluice.common.Durations;
import io.sluice.common.Text;
import io.sluice.function.Call;
import io.sluice.function.Outcome;
import io.sluice.function.Outcome.MaybeApplied;
import io.sluice.function.Outcome.NeverSent;
import io.sluice.function.Outcome.Withdrawn;
import io.sluice.function.Reply;
import io.sluice.function.Slot;
import io.sluice.function.Task;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds a task to its timeout, and turns whatever it does into an outcome. */
public final class Guard {
    private static final Logger log = LoggerFactory.getLogger(Guard.class);

    private Guard() {}

    public static Outcome call(Task task, Call call) {
        Duration timeout = task.terms().timeout();
        Deadline deadline = new Deadline(timeout);
        Outcome outcome;
        boolean timedOut;
        try {
            outcome = run(task, call.in(new TimedSlot(call.slot(), deadline)));
        } finally {
            timedOut = deadline.end();
        }
        if (!timedOut) {
            return outcome;
        }
        String late = "Timed out after " + Durations.format(timeout);
        return switch (outcome) {
            case Withdrawn _ -> new NeverSent(late + ", before the call could be sent.");
            case MaybeApplied cut -> new MaybeApplied(cut.reply(), late + ".", true, true);
            default -> outcome;
        };
    }

    private static Outcome run(Task task, Call call) {
        try {
            return task.run(call);
        } catch (Throwable e) {
            boolean interrupted =
                    e instanceof InterruptedException || Thread.currentThread().isInterrupted();
            if (!interrupted) {
                log.warn("The function threw on item {} of batch {}", call.index(), call.batch(), e);
            }
            return new MaybeApplied(Reply.NONE, Text.error(e.toString()), false, interrupted);
        }
    }

    /** Sluice's own lack of memory must not time out a call that the backend has answered. */
    private record TimedSlot(Slot slot, Deadline deadline) implements Slot {
        @Override
        public boolean maySend() throws InterruptedException {
            return slot.maySend();
        }

        @Override
        public void awaitRoom(int bytes) throws InterruptedException {
            deadline.pause();
            try {
                slot.awaitRoom(bytes);
            } finally {
                deadline.resume();
            }
        }
    }
}
