package io.sluice.function.plugin;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sluice.common.Caller;
import io.sluice.common.Text;
import io.sluice.function.Call;
import io.sluice.function.Field;
import io.sluice.function.Outcome;
import io.sluice.function.Outcome.MaybeApplied;
import io.sluice.function.Outcome.NeverSent;
import io.sluice.function.Outcome.NotApplied;
import io.sluice.function.Outcome.Refused;
import io.sluice.function.Outcome.Succeeded;
import io.sluice.function.Outcome.Withdrawn;
import io.sluice.function.Reply;
import io.sluice.function.Task;
import io.sluice.function.Terms;
import io.sluice.json.Json;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a plug-in's task, so that its faults can harm only its own items. Whatever the store's writer thread needs to
 * know is asked once, here, so that no plug-in code runs on that thread. Each outcome is made safe to store.
 */
record PluginTask(
        Task task, ContextLoader context, Terms terms, String backend, boolean asksBeforeSending, int bytesPerCall)
        implements Task {
    static PluginTask of(Task task, ContextLoader context) {
        requireNonNull(task, "prepare returned no task");
        return new PluginTask(
                task,
                context,
                requireNonNull(task.terms(), "the task has no terms"),
                Text.line(requireNonNull(task.backend(), "the task names no backend"), 200),
                task.asksBeforeSending(),
                Math.max(0, task.bytesPerCall()));
    }

    @Override
    public Outcome run(Call call) throws Exception {
        return switch (requireNonNull(context.get(() -> task.run(call)), "the function returned no outcome")) {
            case Succeeded done -> new Succeeded(storable(done.reply()));
            case Withdrawn withdrawn -> withdrawn;
            case Outcome.Undecided open -> new Outcome.Undecided(storable(open.reply()), cause(open.error()));
            case NeverSent unsent -> new NeverSent(cause(unsent.error()));
            case Refused refused -> new Refused(storable(refused.reply()), cause(refused.error()));
            case NotApplied later ->
                new NotApplied(
                        storable(later.reply()), cause(later.error()), later.overloaded(), bounded(later.retryAfter()));
            case MaybeApplied doubt ->
                new MaybeApplied(
                        storable(doubt.reply()), cause(doubt.error()), doubt.overloaded(), doubt.needsCooldown());
        };
    }

    private static Reply storable(@Nullable Reply reply) {
        if (reply == null || reply.output() == null) {
            return reply == null ? Reply.NONE : new Reply(reply.status(), null, false);
        }
        Json output = Json.ofAnyText(reply.output().toString());
        Reply kept = reply.truncated() ? new Reply(null, output, true) : Reply.of(output);
        return new Reply(reply.status(), kept.output(), kept.truncated());
    }

    private static String cause(@Nullable String error) {
        return requireNonNullElse(error, "The function gave no cause.");
    }

    private static Duration bounded(@Nullable Duration retryAfter) {
        if (retryAfter == null || retryAfter.isNegative()) {
            return Duration.ZERO;
        }
        return retryAfter.compareTo(NotApplied.LONGEST_RETRY_AFTER) < 0 ? retryAfter : NotApplied.LONGEST_RETRY_AFTER;
    }

    @Override
    public void admit(Caller caller) {
        context.run(() -> task.admit(caller));
    }

    @Override
    public List<Field> fields() {
        return context.get(task::fields);
    }

    @Override
    public void check(Json item) {
        context.run(() -> task.check(item));
    }

    @Override
    public Object preview(Json item) {
        return context.get(() -> task.preview(item));
    }
}
