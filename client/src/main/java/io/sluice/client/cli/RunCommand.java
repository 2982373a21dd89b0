package io.sluice.client.cli;

import io.sluice.client.Batch;
import io.sluice.client.DryRun;
import io.sluice.client.OutcomeUnknownException;
import io.sluice.client.RefusedException;
import io.sluice.client.Submission;
import io.sluice.client.UnreachableException;
import io.sluice.client.Upload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        header = "Send a file through a pool, and follow it to its end.",
        customSynopsis = "sluice run FILE --pool NAME [OPTIONS]",
        description = "%nThe batch runs on the server, so Ctrl-C only ends the waiting.%n",
        footer = "%nExit status: 0 if all items succeeded; 1 if some failed or were cancelled; 2 if some are unknown,"
                + " or the batch paused; 65 if the file was refused.")
final class RunCommand extends Subcommand {
    private static final Map<String, String> MEDIA_TYPES = Map.of(
            "csv", "text/csv",
            "tsv", "text/tab-separated-values",
            "ndjson", "application/x-ndjson",
            "jsonl", "application/x-ndjson",
            "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet");

    @Parameters(paramLabel = "FILE", description = "CSV, a workbook or NDJSON. The file - is stdin.")
    FileName file = new FileName("-");

    @Option(names = "--pool", required = true, paramLabel = "NAME", description = "The pool to run it in.")
    String pool = "";

    @Option(names = "--dry-run", description = "Check every row and show the first calls. Send nothing.")
    boolean dryRun;

    @Option(names = "--detach", description = "Print the batch's id and exit.")
    boolean detach;

    @Option(
            names = "--idempotency-key",
            paramLabel = "KEY",
            description = "Names this run, so that running it again is the same batch.")
    @Nullable
    String idempotencyKey;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv, tsv, xlsx or ndjson. By default the name's, or csv.")
    @Nullable
    String format;

    @Mixin
    Follower follower = new Follower();

    @Mixin
    BatchFields fields = new BatchFields();

    @Override
    int run(Session session) throws IOException, InterruptedException {
        Batch batch;
        try (Upload upload = read(session.client().batch(pool))) {
            if (dryRun) {
                DryRun checked = upload.dryRun();
                session.show(checked.json(), () -> Summary.of(checked));
                return Exit.OK;
            }
            batch = submitOrRejoin(session, upload);
        }
        if (!detach) {
            return follower.follow(session, batch);
        }
        session.ifCutShort(Follower.howToComeBack(batch));
        session.show(batch.json(), () -> List.of(batch.id()));
        return Exit.OK;
    }

    private Upload read(Submission submission) {
        String mediaType =
                format == null ? MEDIA_TYPES.getOrDefault(file.extension(), "text/csv") : MEDIA_TYPES.get(format);
        if (mediaType == null) {
            throw Failure.usage("--format must be csv, tsv, xlsx or ndjson.");
        }
        fields.applyTo(submission);
        if (idempotencyKey != null) {
            submission.idempotencyKey(idempotencyKey);
        }
        try {
            return file.isStream() ? submission.file(System.in, mediaType) : submission.file(file.path(), mediaType);
        } catch (UncheckedIOException e) {
            throw Failure.usage("Cannot read " + file.trouble(Objects.requireNonNull(e.getCause())));
        }
    }

    /** The same command, typed again while its batch is under way, follows that batch. A newer file is refused. */
    private Batch submitOrRejoin(Session session, Upload upload) throws IOException, InterruptedException {
        try {
            return submit(session, upload);
        } catch (UnreachableException e) {
            session.ifCutShort("");
            throw e;
        } catch (RefusedException refusal) {
            session.ifCutShort("");
            if (!refusal.code().equals("duplicate-batch")
                    || idempotencyKey != null
                    || file.isStream()
                    || fields.allowDuplicate != null) {
                throw refusal;
            }
            Batch first = session.client()
                    .batches()
                    .get(refusal.members().get("batch").asString());
            if (first.hasEnded()
                    || Files.getLastModifiedTime(file.path()).toInstant().isAfter(first.createdAt())) {
                throw refusal;
            }
            session.terminal.note("This file is already running, with the options it had then. Nothing new was sent.");
            return first;
        }
    }

    /** Once an upload may have arrived, only an answer can tell, so it is repeated for much longer. */
    private Batch submit(Session session, Upload upload) throws InterruptedException {
        String advice = "To be sure of exactly one batch, run the same command with: --idempotency-key "
                + Shell.quoted(upload.idempotencyKey());
        session.ifCutShort(advice);
        Outage outage = new Outage(session.terminal);
        OutcomeUnknownException doubt = null;
        while (true) {
            try {
                return upload.submit();
            } catch (OutcomeUnknownException e) {
                doubt = e;
                outage.awaitNextTry(e, follower.giveUpAfter);
            } catch (UnreachableException e) {
                Duration first = Durations.min(Session.THROUGH_A_RESTART.minus(Session.BRIEFLY), follower.giveUpAfter);
                outage.awaitNextTry(doubt == null ? e : doubt, doubt == null ? first : follower.giveUpAfter);
            } catch (RefusedException e) {
                if (doubt != null) {
                    // This refusal may speak only for the last try.
                    session.terminal.warn(e.detail());
                    throw doubt;
                }
                throw e;
            }
        }
    }
}
