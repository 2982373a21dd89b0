package io.sluice.dispatch;

import static io.sluice.store.Bulk.params;

import io.sluice.function.Task;
import io.sluice.function.Terms;
import io.sluice.queue.ReadyItem;
import io.sluice.store.Bulk;
import io.sluice.store.Tx;
import java.util.ArrayList;
import java.util.List;

/** Stores the claims of one round. Neighbouring items mostly get the same values, and are then written together. */
final class NewClaims {
    /**
     * A last guard against sending an item twice: for one that no longer waits, the CASE gives null, which the column
     * refuses, and so the whole step fails.
     */
    private static final Bulk CLAIM = new Bulk("""
            UPDATE items
            SET stage = CASE WHEN stage < 2 THEN 2 END, ready_at = NULL, attempts = ?number, claim = ?number,
                claimant = ?number, in_doubt = ?flag, effect = ?text, deadline = ?number, cooldown = ?number,
                started_at = ?number, key_sent_at = ?number, sent_to = ?text
            WHERE id >= ?number AND id <= ?number""");

    private static final Bulk SPARE_ATTEMPT =
            new Bulk("UPDATE items SET attempt_base = attempt_base + 1 WHERE id = ?number");

    private final Tx tx;
    private final List<Run> runs = new ArrayList<>();
    private final List<Long> spared = new ArrayList<>();

    /** What a claim writes to its item's row. */
    private record Stored(
            int attempt,
            long number,
            long claimant,
            boolean inDoubt,
            Terms.Effect effect,
            long deadline,
            long cooldown,
            long keySentAt,
            Task function) {}

    /** The items with the ids from {@code first} to {@code last}, every one of which is claimed. */
    private record Run(long first, long last, Stored stored) {}

    NewClaims(Tx tx) {
        this.tx = tx;
    }

    void add(ReadyItem item, Claim claim, Task function) {
        Stored stored = new Stored(
                claim.attempt(),
                claim.number(),
                claim.claimant(),
                claim.inDoubt(),
                claim.effect(),
                claim.deadline(),
                claim.cooldown(),
                ClaimRules.keySentAt(item, tx.now()),
                function);
        boolean continues = !runs.isEmpty()
                && runs.getLast().last() == item.id() - 1
                && runs.getLast().stored().equals(stored);
        runs.add(new Run(continues ? runs.removeLast().first() : item.id(), item.id(), stored));
        if (claim.attemptBase() != item.attemptBase()) {
            spared.add(item.id());
        }
    }

    void write() {
        tx.updateEach(CLAIM, runs, this::values);
        tx.updateEach(SPARE_ATTEMPT, spared, Bulk::params);
    }

    private Bulk.Values values(Run run) {
        Stored stored = run.stored();
        return params(
                stored.attempt(),
                stored.number(),
                stored.claimant(),
                stored.inDoubt(),
                stored.effect().name(),
                stored.deadline(),
                stored.cooldown(),
                tx.now(),
                stored.keySentAt(),
                SentTo.of(stored.function()),
                run.first(),
                run.last());
    }
}
