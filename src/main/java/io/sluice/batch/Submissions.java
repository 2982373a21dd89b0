package io.sluice.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.sluice.batch.callback.Webhooks;
import io.sluice.batch.format.Spool;
import io.sluice.batch.format.UploadText;
import io.sluice.common.Caller;
import io.sluice.common.LongWork;
import io.sluice.common.Problem;
import io.sluice.function.Task;
import io.sluice.function.run.Functions;
import io.sluice.function.template.Template;
import io.sluice.json.Json;
import io.sluice.lock.LockKeys;
import io.sluice.pool.PoolService;
import io.sluice.queue.Batch;
import io.sluice.queue.Idempotency;
import io.sluice.queue.NewBatch;
import io.sluice.queue.NewItem;
import io.sluice.store.Disk;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;

/** Takes a request for a batch in three steps: read all of it, check every item, and only then store it. */
@Component
final class Submissions {
    private static final int CALLS_SHOWN = 5;
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** Reads one kind of body, putting its items in the spool. */
    interface Format {
        Contents read(UploadText text, Spool items) throws IOException;
    }

    sealed interface Result {}

    record Accepted(Batch batch, BatchFields fields) implements Result {}

    record DryRun(int total, List<Object> calls) implements Result {}

    /** Templates that every item is known to fit. */
    private record Checked(Task task, @Nullable Template lockKey) {
        NewItem toStore(Spool.Entry entry) {
            return new NewItem(entry.item(), lockKey == null ? null : lockKey.render(entry.item()));
        }
    }

    private final BatchService batches;
    private final PoolFunctions poolFunctions;
    private final Functions functions;
    private final Webhooks webhooks;
    private final Disk disk;
    private final Allowance turns;

    Submissions(
            BatchService batches,
            PoolService pools,
            Functions functions,
            Webhooks webhooks,
            Disk disk,
            BatchSettings settings) {
        this.batches = batches;
        poolFunctions = new PoolFunctions(pools);
        this.functions = functions;
        this.webhooks = webhooks;
        this.disk = disk;
        turns = UploadBody.turns(settings.maxUploads(), PATIENCE);
    }

    /**
     * Stores the batch, unless it is a repeat or a dry run.
     *
     * @param query what besides its body makes this request the one it is
     */
    Result submit(HttpServletRequest request, Caller caller, boolean dryRun, String query, Format format)
            throws IOException {
        Charset charset = requireNonNullElse(
                MediaType.parseMediaType(request.getContentType()).getCharset(), UTF_8);
        String key = request.getHeader(Fingerprint.HEADER);
        Fingerprint fingerprint = key == null ? null : new Fingerprint(key, charset + " " + query);
        try (UploadBody body =
                        new UploadBody(request.getInputStream(), request.getContentLengthLong(), turns, PATIENCE);
                Spool items = new Spool(disk)) {
            InputStream bytes = fingerprint == null ? body.readAhead() : fingerprint.watch(body.readAhead());
            LongWork.Work<Result, IOException> work = () -> {
                Contents contents = format.read(new UploadText(bytes, charset), items);
                return take(contents, items, fingerprint == null ? null : fingerprint.finish(), caller, dryRun);
            };
            return body.isLarge() ? LongWork.call(work) : work.call();
        }
    }

    private Result take(
            Contents contents, Spool items, @Nullable Idempotency idempotency, Caller caller, boolean dryRun)
            throws IOException {
        BatchFields fields = contents.fields();
        caller.requirePool(fields.poolName());
        try {
            return poolFunctions.attempt(
                    fields.poolName(), pooled -> checkAndStore(contents, items, pooled, idempotency, caller, dryRun));
        } catch (Problem refusal) {
            // A repeat can fail a check that the first request passed, if the pool has changed since.
            boolean mayRepeat = !dryRun && refusal.status() < 500;
            Batch first = mayRepeat && idempotency != null ? batches.findRepeat(idempotency) : null;
            if (first == null) {
                throw refusal;
            }
            return new Accepted(first, fields);
        }
    }

    private Result checkAndStore(
            Contents contents,
            Spool items,
            @Nullable Json pooled,
            @Nullable Idempotency idempotency,
            Caller caller,
            boolean dryRun)
            throws IOException {
        BatchFields fields = contents.fields();
        Checked checked = check(contents, items, task(fields.poolName(), pooled, contents.function(), caller), caller);
        NewBatch batch = fields.toBatch(items.count(), contents.function(), pooled, contents.columns(), idempotency);
        if (!dryRun) {
            return new Accepted(batches.submit(batch, items.pass(checked::toStore)), fields);
        }
        if (idempotency == null || batches.findRepeat(idempotency) == null) {
            batches.checkRoom(batch);
        }
        List<Object> calls = new ArrayList<>();
        for (Iterator<Json> all = items.pass(Spool.Entry::item); all.hasNext() && calls.size() < CALLS_SHOWN; ) {
            calls.add(checked.task().preview(all.next()));
        }
        return new DryRun(items.count(), calls);
    }

    private Checked check(Contents contents, Spool items, Task task, Caller caller) throws IOException {
        BatchFields fields = contents.fields();
        if (fields.callbackUrl() != null) {
            webhooks.admit(fields.callbackUrl(), caller);
        }
        Template lockKey = fields.lockKey() == null ? null : Template.parse("lockKey", fields.lockKey());
        items.pass(Function.identity()).forEachRemaining(entry -> {
            try {
                task.check(entry.item());
                if (lockKey != null) {
                    checkLockKey(fields, lockKey.render(entry.item()), caller);
                }
            } catch (Problem misfit) {
                throw entry.blame(misfit);
            }
        });
        return new Checked(task, lockKey);
    }

    private Task task(String pool, @Nullable Json pooled, @Nullable Json given, Caller caller) {
        if (pooled != null && given != null) {
            throw Problem.badRequest("The pool \"" + pool + "\" has its own function. Leave function out.");
        }
        if (given != null) {
            return functions.accept(given, caller);
        }
        if (pooled == null) {
            throw Problem.badRequest(("The pool \"%s\" has no function. Name a pool that has one, or send a JSON body"
                            + " with a function such as {\"type\": \"http\", \"url\": \"...\"}.")
                    .formatted(pool));
        }
        return functions.stored(pooled);
    }

    private static void checkLockKey(BatchFields fields, String key, Caller caller) {
        try {
            LockKeys.check(key);
            caller.requireLock(key);
        } catch (Problem e) {
            throw e.reworded("lockKey %s gives \"%.100s\". %s".formatted(fields.lockKey(), key, e.detail()));
        }
    }
}
