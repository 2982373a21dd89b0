package io.sluice.client.cli;

import io.sluice.client.Batches;
import io.sluice.client.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(header = "Record what became of unknown items.")
final class ResolveCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "BATCH", description = "The batch's id.")
    String id = "";

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "INDEX", description = "The items, counted from 0.")
    List<Integer> indexes = new ArrayList<>();

    @Option(
            names = "--state",
            required = true,
            paramLabel = "STATE",
            description = "succeeded, or failed if they were not applied.")
    Item.State state = Item.State.OTHER;

    @Option(names = "--retry", description = "With failed: send them again.")
    boolean retry;

    @Option(names = "--note", paramLabel = "TEXT", description = "How you know.")
    @Nullable
    String note;

    @Option(
            names = "--from",
            paramLabel = "STATE",
            description = "Their present state, to correct an earlier decision.")
    Item.@Nullable State from;

    @Option(names = "--expect", paramLabel = Seen.LABEL, converter = Seen.Parser.class, description = Seen.DESCRIPTION)
    @Nullable
    Seen seen;

    @Option(names = "--idempotency-key", paramLabel = "KEY", description = "Makes a repeat of this command do nothing.")
    @Nullable
    String idempotencyKey;

    @Override
    int run(Session session) {
        Batches.Resolution resolution = session.client().batches().resolve(id, indexes, state);
        if (retry) {
            resolution.andRetry();
        }
        if (seen != null) {
            for (int index : indexes) {
                resolution.expect(index, seen.state(), seen.attempts());
            }
        }
        Optional.ofNullable(note).ifPresent(resolution::note);
        Optional.ofNullable(from).ifPresent(resolution::from);
        Optional.ofNullable(idempotencyKey).ifPresent(resolution::idempotencyKey);
        return session.show(resolution.send());
    }
}
