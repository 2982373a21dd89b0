package io.sluice.client.cli;

import io.sluice.client.Batch;
import io.sluice.client.DryRun;
import io.sluice.client.Item;
import io.sluice.client.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What became of a batch, and what to do next. */
final class Summary {
    private static final int SKIPPED_SHOWN = 5;

    private Summary() {}

    static int exitStatus(Batch batch) {
        if (batch.count(Item.State.UNKNOWN) > 0 || batch.state() == Batch.State.PAUSED) {
            return Exit.NEEDS_ATTENTION;
        }
        return batch.count(Item.State.SUCCEEDED) == batch.total() ? Exit.OK : Exit.SOME_FAILED;
    }

    static List<String> of(Batch batch) {
        List<String> lines = new ArrayList<>();
        lines.add("Batch " + batch.id()
                + batch.name().map(name -> " (" + name + ")").orElse("") + " in " + batch.pool() + " " + standing(batch)
                + ": " + counts(batch) + ".");
        lines.addAll(skipped(batch.skipped(), batch.skippedCount()));
        batch.pausedReason().ifPresent(reason -> lines.add("Why it is paused: " + reason));
        if (batch.state() != Batch.State.SUCCEEDED) {
            batch.lastError().ifPresent(error -> lines.add("Last error: " + error));
        }
        lines.addAll(nextSteps(batch));
        return lines;
    }

    static String counts(Batch batch) {
        return States.ALL.stream()
                .filter(state -> batch.count(state) > 0)
                .map(state -> Text.number(batch.count(state)) + " " + States.name(state))
                .collect(Collectors.joining(", "));
    }

    private static String standing(Batch batch) {
        if (hasExpired(batch)) {
            return "has expired";
        } else if (!batch.hasEnded() || batch.state() == Batch.State.CANCELLED) {
            return "is " + States.name(batch.state());
        }
        Duration took = Duration.between(batch.createdAt(), batch.finishedAt().orElseThrow());
        return "ended after " + Text.duration(took);
    }

    private static List<String> nextSteps(Batch batch) {
        String id = Shell.quoted(batch.id());
        List<String> steps = new ArrayList<>();
        if (batch.count(Item.State.UNKNOWN) > 0) {
            steps.add("Unknown items may have been applied. List them, ask the backend, and record its answer:");
            steps.add("  sluice export " + id + " --state unknown");
            steps.add("  sluice resolve " + id + " INDEX... --state succeeded    # or: --state failed --retry");
        }
        for (Item.State state : List.of(Item.State.FAILED, Item.State.CANCELLED)) {
            if (batch.count(state) > 0) {
                String which = " --state " + States.name(state);
                steps.add("The " + States.name(state) + " items were not applied by this batch. List them"
                        + (hasExpired(batch) ? ":" : ", or send again those that no later batch replaced:"));
                steps.add("  sluice export " + id + which);
                if (!hasExpired(batch)) {
                    steps.add("  sluice retry " + id + which + " --wait");
                }
            }
        }
        if (batch.state() == Batch.State.PAUSED) {
            steps.add("To go on: sluice resume " + id);
        } else if (!batch.hasEnded()) {
            steps.add("To follow it: sluice status " + id + " --wait");
        }
        return steps;
    }

    private static boolean hasExpired(Batch batch) {
        return batch.json().get("expired").asBoolean();
    }

    static List<String> of(DryRun dryRun) {
        List<String> lines = new ArrayList<>();
        lines.add("The file passes every check, and has " + Text.count(dryRun.total(), "item")
                + ". Nothing was stored or sent.");
        dryRun.sums().forEach((field, sum) -> lines.add("Sum of " + field + ": " + sum.toPlainString()));
        Text.member(dryRun.json(), "digest")
                .ifPresent(digest -> lines.add("To send exactly this, add: --expect-digest " + Shell.quoted(digest)));
        lines.addAll(skipped(dryRun.skipped(), dryRun.skippedCount()));
        if (!dryRun.calls().isEmpty()) {
            lines.add("The first calls:");
            dryRun.calls().forEach(call -> lines.add("  " + call(call)));
        }
        if (dryRun.total() > dryRun.calls().size() && !dryRun.lastCall().isNull()) {
            lines.add("The last call:");
            lines.add("  " + call(dryRun.lastCall()));
        }
        return lines;
    }

    private static String call(Json call) {
        if (call.get("method").isNull() || call.get("url").isNull()) {
            return call.toString();
        }
        return Stream.of("method", "url", "body")
                .flatMap(part -> Text.member(call, part).stream())
                .collect(Collectors.joining(" "));
    }

    private static List<String> skipped(List<Batch.Skipped> first, long count) {
        List<String> lines = new ArrayList<>();
        first.stream()
                .limit(SKIPPED_SHOWN)
                .forEach(row -> lines.add("Line " + row.line() + " is left out: " + row.reason()));
        if (count > lines.size()) {
            lines.add(Text.count(count, "line") + " are left out in all. --json shows more.");
        }
        return lines;
    }
}
