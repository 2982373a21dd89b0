package io.sluice.client.cli;

import io.sluice.client.Batch;
import io.sluice.client.RefusedException;
import io.sluice.client.UnreachableException;
import java.time.Duration;
import java.util.OptionalInt;
import picocli.CommandLine.Option;

/** Shows a batch's progress until it has ended or paused, and then sums it up. */
final class Follower {
    private static final Duration POLL = Duration.ofSeconds(1);
    private static final Duration BETWEEN_LINES = Duration.ofSeconds(30);
    private static final Duration BETWEEN_CHANGES = Duration.ofSeconds(5);

    @Option(
            names = "--give-up-after",
            paramLabel = "D",
            description = "How long the server may be away during the wait (15m).")
    Duration giveUpAfter = Duration.ofMinutes(15);

    static String howToComeBack(Batch batch) {
        return "The batch goes on at the server. To follow it: sluice status " + Shell.quoted(batch.id()) + " --wait";
    }

    /** Returns the exit status that tells the batch's result. */
    int follow(Session session, Batch first) throws InterruptedException {
        session.ifCutShort(howToComeBack(first));
        Batch last = isAtRest(first) ? first : await(session, first);
        session.ifCutShort("");
        session.show(last.json(), () -> Summary.of(last));
        return Summary.exitStatus(last);
    }

    private Batch await(Session session, Batch first) throws InterruptedException {
        Terminal terminal = session.terminal;
        terminal.note("Batch " + first.id() + " has " + Text.count(first.total(), "item") + " for the pool "
                + first.pool() + ".");
        OptionalInt width = Terminal.widthOfStderr();
        Outage outage = new Outage(terminal);
        Pace pace = new Pace();
        long start = System.nanoTime();
        Duration toldAt = BETWEEN_LINES.negated();
        String toldWait = "";
        pace.record(Duration.ZERO, Progress.done(first));
        while (true) {
            try {
                Batch batch = session.client().batches().await(first.id(), POLL);
                outage.end();
                if (isAtRest(batch)) {
                    return batch;
                }
                Duration now = Duration.ofNanos(System.nanoTime() - start);
                pace.record(now, Progress.done(batch));
                Progress progress = new Progress(batch, session.client().pools().get(batch.pool()), pace);
                Duration quiet = progress.waiting().equals(toldWait) ? BETWEEN_LINES : BETWEEN_CHANGES;
                if (width.isPresent()) {
                    terminal.bar(progress.bar(width.getAsInt()), width.getAsInt());
                } else if (now.minus(toldAt).compareTo(quiet) >= 0) {
                    terminal.note(progress.line());
                    toldAt = now;
                    toldWait = progress.waiting();
                }
            } catch (UnreachableException e) {
                outage.awaitNextTry(e, giveUpAfter);
            } catch (RefusedException e) {
                if (!Outage.isShownBy(e)) {
                    throw e;
                }
                outage.awaitNextTry(e, giveUpAfter);
            }
        }
    }

    private static boolean isAtRest(Batch batch) {
        return batch.hasEnded() || batch.state() == Batch.State.PAUSED;
    }
}
