package io.sluice.batch;

import io.sluice.batch.format.ExportedCells;
import io.sluice.batch.format.Sheet;
import io.sluice.batch.format.Spool;
import io.sluice.common.Caller;
import io.sluice.common.Problem;
import io.sluice.common.Sha256;
import io.sluice.common.Text;
import io.sluice.function.Task;
import io.sluice.function.template.Template;
import io.sluice.json.Json;
import io.sluice.queue.Batch;
import io.sluice.queue.ComparedFields;
import io.sluice.queue.Duplicate;
import io.sluice.queue.DuplicateSurvey;
import io.sluice.queue.KeyHash;
import io.sluice.queue.NewBatch;
import io.sluice.queue.NewItem;
import io.sluice.queue.NewKey;
import io.sluice.queue.RivalUpload;
import io.sluice.queue.Safeguards;
import io.sluice.queue.Skipped;
import io.sluice.queue.SourceFile;
import java.io.Closeable;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes the checked items of one request past the guards against paying twice, and words their refusals by line. */
final class DuplicateChecks implements Closeable {
    private static final int MOST_TRIES = 20;

    private final BatchService batches;
    private final Request request;
    private final Spool items;
    private final DuplicateSurvey survey;
    private final ExportLinks exports;
    private final SortedKeys keys;
    private final @Nullable Template itemKey;
    private ComparedFields compared = ComparedFields.WHOLE_ITEM;
    private BitSet skipped = new BitSet();

    /**
     * What the checks depend on.
     *
     * @param fileDigest null for a JSON body
     */
    record Request(
            BatchDefinition definition,
            PoolFunctions.Templates pool,
            Task task,
            @Nullable String fileDigest,
            Caller caller) {
        BatchFields fields() {
            return definition.fields();
        }

        boolean skips() {
            return fields().onDuplicate() == OnDuplicate.SKIP;
        }

        SourceFile.Repeat repeat() {
            Json function = pool.function();
            if (function == null || !SamePayment.harmsIfRepeated(function, task)) {
                return SourceFile.Repeat.HARMLESS;
            }
            return Boolean.TRUE.equals(fields().allowDuplicate())
                    ? SourceFile.Repeat.ALLOWED
                    : SourceFile.Repeat.REFUSED;
        }
    }

    DuplicateChecks(BatchService batches, Request request, Spool items) {
        this.batches = batches;
        this.request = request;
        this.items = items;
        survey = new DuplicateSurvey(batches.store(), request.fields().poolName(), request.caller());
        exports = new ExportLinks(batches, survey, request.caller());
        keys = new SortedKeys(batches.disk());
        itemKey = request.pool().itemKeyTemplate();
    }

    /**
     * Refuses what a read can tell, and adds the rows that are left out to the list. Only a dry run must read every
     * key.
     */
    void check(boolean dryRun, Skipped.Builder leftOut) throws IOException {
        if (itemKey == null && request.skips()) {
            throw Problem.badRequest(
                    "onDuplicate=skip needs a pool with an itemKey. Ask an admin to set one, or leave it out.");
        }
        requireNewFile();
        try {
            Sheet sheet = request.definition().sheet();
            if (sheet != null && sheet.export()) {
                exports.check(rows(), new ExportedCells(sheet));
            }
            if (itemKey != null) {
                compared = SamePayment.fields(request.task(), rows().next().item());
                sortKeys(itemKey, request.skips());
                if (dryRun || request.skips()) {
                    skip(itemKey, survey.checkKeys(keys.iterator(), request.skips() ? compared : null), leftOut);
                }
            }
        } catch (Duplicate duplicate) {
            throw worded(duplicate);
        }
    }

    private void requireNewFile() {
        SourceFile file = file();
        if (file != null && file.repeat() != SourceFile.Repeat.HARMLESS) {
            survey.requireNewFile(file, itemKey != null);
        }
    }

    /** Each sheet of a workbook is a file of its own. */
    private @Nullable SourceFile file() {
        if (request.fileDigest() == null) {
            return null;
        }
        Sheet sheet = request.definition().sheet();
        return new SourceFile(
                request.fileDigest() + (sheet == null || sheet.tab() == null ? "" : "/" + sheet.tab()),
                skipped.isEmpty() ? items.firstLine() : SourceFile.WITH_GAPS,
                total(),
                request.repeat());
    }

    private void sortKeys(Template template, boolean withValues) throws IOException {
        keys.close();
        MessageDigest sha256 = Sha256.newDigest();
        int position = 0;
        for (Iterator<Spool.SpooledItem> rows = rows(); rows.hasNext(); position++) {
            Spool.SpooledItem row = rows.next();
            keys.add(new NewKey(
                    KeyHash.of(keyOf(template, row), sha256), position, withValues ? compared.digest(row.item()) : 0));
        }
    }

    private static String keyOf(Template template, Spool.SpooledItem row) {
        try {
            String key = KeyHash.stripped(template.render(row.item()));
            if (key.isEmpty()) {
                throw Problem.badRequest("its itemKey is empty, so it cannot be told from other payments. Fill it in.");
            }
            return key;
        } catch (Problem misfit) {
            throw row.blame(misfit);
        }
    }

    private void skip(Template template, DuplicateSurvey.Paid paid, Skipped.Builder leftOut) throws IOException {
        if (paid.positions().isEmpty()) {
            return;
        }
        rows().forEachRemaining(row -> {
            if (paid.positions().get(row.index())) {
                String earlier = paid.earlier().get(row.index());
                leftOut.add(
                        row.line(),
                        earlier == null
                                ? ""
                                : "Already succeeded as %s, with the key %s."
                                        .formatted(earlier, quoted(keyOf(template, row))));
            }
        });
        skipped = paid.positions();
        // The rows that are left have new positions.
        requireNewFile();
        sortKeys(template, false);
    }

    int total() {
        return items.count() - skipped.cardinality();
    }

    /** The items as they are to be stored. */
    Iterator<NewItem> newItems() throws IOException {
        Template lockKey = request.fields().lockKeyTemplate();
        Iterator<Spool.SpooledItem> rows = rows();
        return IntStream.range(0, total())
                .mapToObj(_ -> rows.next())
                .map(row -> new NewItem(
                        row.item(), lockKey == null ? null : lockKey.render(row.item()), exports.itemReplacedBy(row)))
                .iterator();
    }

    Batch store(NewBatch batch) throws IOException {
        Safeguards safeguards = new Safeguards(file(), request.pool().itemKey(), compared, keys);
        for (int tries = 1; ; tries++) {
            try {
                return batches.submit(batch, newItems(), safeguards);
            } catch (Duplicate duplicate) {
                throw worded(duplicate.kind == Duplicate.Kind.EXPORTED_ROW ? duplicate : firstByLine(duplicate));
            } catch (RivalUpload rival) {
                if (tries == MOST_TRIES) {
                    throw rival;
                }
                rival.awaitEnd(batches.store(), batches.queues());
                requireNewFile();
            }
        }
    }

    /** Keys are stored in the order of their hashes, so the one that was met is rarely the first in the file. */
    private Duplicate firstByLine(Duplicate met) {
        try {
            survey.checkKeys(keys.iterator(), null);
            return met;
        } catch (Duplicate first) {
            return first;
        }
    }

    private Problem worded(Duplicate found) throws IOException {
        boolean hidden = found.taker != null && !request.caller().mayUsePool(found.taker.pool());
        Duplicate duplicate = hidden ? found.withoutTaker() : found;
        Spool.SpooledItem row = rowAt(duplicate.position);
        Spool.ExportedItem source = row.source();
        if (duplicate.kind == Duplicate.Kind.EXPORTED_ROW && source != null && source.batch() != null) {
            String detail = "it was exported from item %d of batch %s, %s"
                    .formatted(source.index(), source.batch(), duplicate.detail());
            return row.blame(duplicate.reworded(detail)).with("batch", source.batch());
        }
        String key = keyOf(Objects.requireNonNull(itemKey), row);
        String cause = duplicate.kind == Duplicate.Kind.REPEATED_KEY
                ? "is also on line %d. %s"
                        .formatted(rowAt(duplicate.firstPosition).line(), duplicate.detail())
                : duplicate.detail() + difference(duplicate.taker, row);
        Problem problem = row.blame(duplicate.reworded("its key %s %s".formatted(quoted(key), cause)));
        duplicate.members().forEach(problem::with);
        return problem.with("key", Text.line(key, 1_000));
    }

    /** Says why a row was not skipped, if the item that takes its key is still there to compare. */
    private String difference(Duplicate.@Nullable Taker taker, Spool.SpooledItem row) {
        Map<Long, Json> earlier = new HashMap<>();
        if (taker != null && taker.succeeded() && request.skips()) {
            survey.forEachValue(List.of(taker.item()), earlier::put);
        }
        return earlier.values().stream()
                .flatMap(value -> Stream.ofNullable(compared.firstDifference(row.item(), value)))
                .map(field -> " This row differs in %s.".formatted(quoted(field)))
                .findFirst()
                .orElse("");
    }

    private static String quoted(String key) {
        return '"' + Text.line(key, 100) + '"';
    }

    private Spool.SpooledItem rowAt(int position) throws IOException {
        Iterator<Spool.SpooledItem> rows = rows();
        for (int passed = 0; passed < position; passed++) {
            rows.next();
        }
        return rows.next();
    }

    /** The rows that are not skipped. An earlier pass stops working. */
    private Iterator<Spool.SpooledItem> rows() throws IOException {
        Iterator<Spool.SpooledItem> all = items.pass(Function.identity());
        BitSet leftOut = skipped;
        return leftOut.isEmpty()
                ? all
                : IntStream.range(0, items.count())
                        .mapToObj(_ -> all.next())
                        .filter(row -> !leftOut.get(row.index()))
                        .iterator();
    }

    @Override
    public void close() throws IOException {
        keys.close();
    }
}
