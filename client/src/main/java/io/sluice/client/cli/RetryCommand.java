package io.sluice.client.cli;

import io.sluice.client.Batch;
import io.sluice.client.Batches;
import io.sluice.client.Item;
import io.sluice.client.Items;
import io.sluice.client.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(header = "Queue a batch's failed items again.")
final class RetryCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "BATCH", description = "The batch's id.")
    String id = "";

    @Parameters(index = "1..*", paramLabel = "INDEX", description = "Only these items, counted from 0.")
    List<Integer> indexes = new ArrayList<>();

    @Option(
            names = "--state",
            split = ",",
            paramLabel = "STATE",
            description = "failed (the default), cancelled or unknown. An unknown item may have been applied already.")
    Item.State[] states = {Item.State.FAILED};

    @Option(names = "--expect", paramLabel = Seen.LABEL, converter = Seen.Parser.class, description = Seen.DESCRIPTION)
    @Nullable
    Seen seen;

    @Option(
            names = "--expect-revision",
            paramLabel = "N",
            description =
                    "Refuse if anyone has retried or resolved items since the batch had this revision, which status --json shows.")
    @Nullable
    Long revision;

    @Option(names = "--idempotency-key", paramLabel = "KEY", description = "Makes a repeat of this command do nothing.")
    @Nullable
    String idempotencyKey;

    @Option(names = "--wait", description = "Follow the batch to its end, and exit as run does.")
    boolean wait;

    @Mixin
    Follower follower = new Follower();

    @Override
    int run(Session session) throws InterruptedException {
        Batches.Retry retry = session.client().batches().retry(id).states(states);
        if (!indexes.isEmpty()) {
            retry.indexes(indexes).expectItems(Set.copyOf(indexes).size());
        }
        if (seen != null) {
            if (indexes.isEmpty()) {
                throw Failure.usage("--expect needs the INDEX of each item. For a whole batch, use --expect-revision.");
            }
            for (int index : indexes) {
                retry.expect(index, seen.state(), seen.attempts());
            }
        }
        if (revision != null) {
            retry.expectRevision(revision);
        }
        if (idempotencyKey != null) {
            retry.idempotencyKey(idempotencyKey);
        }
        if (indexes.isEmpty()) {
            refuseIfAllReplaced(session.client().batches().items(id, states));
        }
        Batch batch = send(retry);
        return wait ? follower.follow(session, batch) : session.show(batch);
    }

    /** Sluice passes over replaced items without a word, so a retry of nothing but those would seem to have worked. */
    private void refuseIfAllReplaced(Items items) {
        if (items.stream().allMatch(item -> !item.json().get("replacedBy").isNull())
                && items.stream().findAny().isPresent()) {
            throw new Failure(
                    Exit.REFUSED,
                    "Every " + stateNames() + " item was sent anew in another batch, so none was queued. Their"
                            + " replacedBy says where: sluice export " + Shell.quoted(id) + " --json");
        }
    }

    private String stateNames() {
        return Stream.of(states).map(States::name).collect(Collectors.joining(" or "));
    }

    private Batch send(Batches.Retry retry) {
        try {
            return retry.send();
        } catch (RefusedException e) {
            if (!e.code().equals("not-as-expected")
                    || e.members().get("matching").isNull()) {
                throw e;
            }
            throw new Failure(
                    Exit.REFUSED,
                    "Not every item that you named is " + stateNames() + ", so none was queued. See their states with:"
                            + " sluice export " + Shell.quoted(id),
                    e);
        }
    }
}
