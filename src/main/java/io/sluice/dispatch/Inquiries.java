package io.sluice.dispatch;

import static io.sluice.store.Bulk.params;

import io.sluice.function.Call;
import io.sluice.function.Reply;
import io.sluice.function.Task;
import io.sluice.function.run.Inquiring;
import io.sluice.function.run.Inquiry;
import io.sluice.queue.BatchRow;
import io.sluice.queue.BatchTransitions;
import io.sluice.queue.ItemIds;
import io.sluice.queue.Nullables;
import io.sluice.queue.PoolRow;
import io.sluice.queue.ReadyItem;
import io.sluice.queue.ReadyItems.Taking;
import io.sluice.queue.Stage;
import io.sluice.store.Bulk;
import io.sluice.store.Row;
import io.sluice.store.Tx;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Works out what to ask about each confirming item that is due, during one round of claiming. */
final class Inquiries {
    private static final Bulk LOAD = new Bulk("SELECT " + Doubt.COLUMNS
            + ", status, CASE WHEN ?flag THEN output END, truncated, headers FROM items WHERE id = ?number");
    private static final Bulk ASK = new Bulk("""
            UPDATE items SET ready_at = NULL, inquiry_claim = ?number, next_inquiry = ?text, control_version = ?number
            WHERE id = ?number""");

    private final Tx tx;
    private final PoolRow pool;
    private final Findings findings;
    private final Witnesses witnesses;
    private final Map<Long, Stored> stored = new HashMap<>();
    private final List<Bulk.Values> asked = new ArrayList<>();

    private record Stored(Doubt doubt, Reply answer) {}

    record Question(Purpose purpose, Task task, Call call) {}

    Inquiries(Tx tx, PoolRow pool, Findings findings) {
        this.tx = tx;
        this.pool = pool;
        this.findings = findings;
        witnesses = new Witnesses(tx);
    }

    /** Loads those of the items that are confirming. An output can be large, so it is read only where it is needed. */
    void load(List<Taking> takings, Predicate<BatchRow> needsOutput) {
        List<Bulk.Values> items = takings.stream()
                .filter(taking -> taking.batch.count(Stage.CONFIRMING) > 0)
                .flatMap(taking -> taking.items.stream()
                        .filter(item -> item.stage() == Stage.CONFIRMING)
                        .map(item -> params(needsOutput.test(taking.batch), item.id())))
                .toList();
        tx.listEach(LOAD, items, values -> values, Inquiries::read)
                .forEach(item -> stored.put(item.doubt().item(), item));
    }

    /** Null if nothing is to be asked now. The item has then ended, or has been given a later time. */
    @Nullable
    Question claim(Claimer.Target batch, BatchTransitions change, ReadyItem item, boolean hasRoom) {
        Stored found = Objects.requireNonNull(stored.get(item.id()));
        Doubt doubt = found.doubt();
        Inquiry inquiry = Inquiring.inquiryOf(batch.task());
        if (inquiry == null || !SentTo.isBackendOf(doubt.sentTo(), batch.task())) {
            return giveUp(
                    change,
                    doubt,
                    "It may have been applied, and its pool's function can no longer ask the backend that got it.");
        } else if (!inquiry.canAskAbout(found.answer())) {
            return giveUp(change, doubt, "It may have been applied. " + InquiryRules.NOTHING_TO_ASK_BY);
        } else if (!hasRoom) {
            findings.apply(doubt, InquiryRules.skipped(doubt, inquiry, tx.now()), null, change);
            return null;
        }
        Purpose purpose = InquiryRules.purpose(doubt, pool.version());
        Call call = purpose == Purpose.CONTROL
                ? witnesses.find(batch.row(), inquiry, item, doubt)
                : new Call(batch.id(), ItemIds.position(item.id()), item.attempts(), item.item(), null);
        if (call == null) {
            findings.apply(doubt, InquiryRules.withoutWitness(doubt, inquiry, tx.now()), null, change);
            return null;
        }
        asked.add(params(batch.claimNumber(), purpose.name(), pool.version(), item.id()));
        return new Question(purpose, inquiry.about(found.answer()), call);
    }

    private @Nullable Question giveUp(BatchTransitions change, Doubt doubt, String error) {
        findings.apply(doubt, new Finding.Concluded(Stage.UNKNOWN, error), null, change);
        return null;
    }

    void write() {
        tx.updateEach(ASK, asked, values -> values);
    }

    private static Stored read(Row row) throws SQLException {
        return new Stored(
                Doubt.read(row),
                new Reply(
                        row.integerOrNull(),
                        Nullables.json(row.bytesOrNull()),
                        row.flag(),
                        Nullables.json(row.bytesOrNull())));
    }
}
