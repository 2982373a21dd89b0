package io.sluice.client.cli;

import io.sluice.client.Lease;
import io.sluice.client.LockHeldException;
import io.sluice.client.LockRequest;
import io.sluice.client.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        header = "Run a command under a lock, like flock across machines.",
        customSynopsis = {"sluice lock [OPTIONS] KEY [--] COMMAND...", "       sluice lock [OPTIONS] KEY -c TEXT"},
        description = "%nThe command finds the lock's fence in SLUICE_FENCE. If the lock cannot be renewed, the command"
                + " and all that it started are stopped before anybody else gets it.%n",
        footer = "%nExit status: the command's; 75 if not granted; 76 if the lock was lost.")
final class LockCommand extends Subcommand {
    /** With less, there would be no time to stop the command. */
    private static final Duration SHORTEST_TTL = Duration.ofSeconds(1);

    private static final Duration LONGEST_TTL = Duration.ofHours(24);
    private static final Path HOST_NAME = Path.of("/proc/sys/kernel/hostname");

    @Parameters(index = "0", paramLabel = "KEY", description = "The lock, such as deploy/prod.")
    String key = "";

    @Parameters(index = "1..*", hidden = true, parameterConsumer = Verbatim.class)
    List<String> command = new ArrayList<>();

    @Option(
            names = {"-c", "--command"},
            paramLabel = "TEXT",
            converter = Verbatim.class,
            description = "Run this with sh -c.")
    @Nullable
    String script;

    @Option(
            names = {"-w", "--wait", "--timeout"},
            paramLabel = "D",
            description = "Give up after this long, such as 30s. By default, never.")
    Duration wait = Durations.LONGEST;

    @Option(
            names = {"-n", "--nonblock", "--nb"},
            description = "Give up at once if the lock is taken.")
    boolean nonblock;

    @Option(
            names = {"-E", "--conflict-exit-code"},
            paramLabel = "N",
            description = "The exit status for giving up.")
    int conflictStatus = Exit.NOT_GRANTED;

    @Option(
            names = {"-s", "--shared"},
            description = "Share the lock with other shared holders.")
    boolean shared;

    @Option(
            names = {"-x", "-e", "--exclusive"},
            description = "Hold it alone, which is the default.")
    boolean exclusive;

    @Option(names = "--max-holders", paramLabel = "N", description = "Share it among at most this many.")
    @Nullable
    Integer maxHolders;

    @Option(
            names = "--ttl",
            paramLabel = "D",
            description = "How long the lock outlasts a holder that has vanished (30s). It does not limit the command.")
    Duration ttl = Duration.ofSeconds(30);

    @Option(
            names = "--hold-at-least",
            paramLabel = "D",
            description = "Keep the key taken this long, even if the command ends sooner.")
    @Nullable
    Duration holdAtLeast;

    @Option(
            names = "--owner",
            paramLabel = "TEXT",
            description = "What others see. By default the user, host and process id.")
    @Nullable
    String owner;

    @Option(
            names = {"-o", "--close"},
            description = "Release when the command itself ends, and leave running what it started.")
    boolean leavesChildren;

    @Option(names = "--verbose", description = "Say when the lock is granted.")
    boolean verbose;

    /** What belongs to the command is neither searched for options nor required to be text. */
    static final class Verbatim implements IParameterConsumer, ITypeConverter<String> {
        @Override
        public void consumeParameters(Stack<String> rest, ArgSpec parameter, CommandSpec spec) {
            List<String> words = new ArrayList<>();
            while (!rest.isEmpty()) {
                words.add(rest.pop());
            }
            parameter.setValue(words);
        }

        @Override
        public String convert(String argument) {
            return argument;
        }
    }

    @Override
    int run(Session session) throws IOException, InterruptedException {
        check();
        LockRequest request = request(session);
        try (LockedCommand locked = new LockedCommand(session.terminal, ttl, leavesChildren)) {
            Lease lease = locked.acquire(request);
            if (verbose) {
                session.terminal.warn("Got the lock " + key + ", with the fence " + lease.fence() + ".");
            }
            return locked.run(lease, script == null ? command : List.of("/bin/sh", "-c", script));
        } catch (LockHeldException e) {
            throw new Failure(conflictStatus, whyNotGranted(e), e);
        } catch (RefusedException e) {
            if (e.status() == 400 && !e.code().isEmpty()) {
                throw Failure.usage(
                        Rewording.of(e.detail(), List.of("--ttl", "--max-holders", "--hold-at-least", "--owner")));
            }
            throw e;
        }
    }

    private void check() {
        if (System.getProperty("os.name", "").startsWith("Windows")) {
            throw Failure.usage("sluice lock does not run on Windows, where it could not stop the command.");
        } else if (command.isEmpty() == (script == null)) {
            throw Failure.usage("Give one command to run: sluice lock KEY -- COMMAND..., or sluice lock KEY -c TEXT.");
        } else if (exclusive && (shared || maxHolders != null)) {
            throw Failure.usage("--exclusive cannot go with --shared or --max-holders.");
        } else if (ttl.compareTo(SHORTEST_TTL) < 0 || ttl.compareTo(LONGEST_TTL) > 0) {
            throw Failure.usage("--ttl must be from 1s to 24h. It does not limit how long the command runs.");
        } else if (conflictStatus < 0 || conflictStatus > 255) {
            throw Failure.usage("--conflict-exit-code must be from 0 to 255.");
        }
    }

    private LockRequest request(Session session) throws IOException {
        Duration longestWait = nonblock ? Duration.ZERO : wait;
        // Even one who will not wait asks again after a lost answer, which may have been a grant.
        Duration retryFor = longestWait.compareTo(Session.BRIEFLY) < 0
                ? Session.BRIEFLY
                : Durations.min(longestWait, Session.THROUGH_A_RESTART);
        LockRequest request = session.client(retryFor)
                .lock(key)
                .ttl(ttl)
                .waitFor(longestWait)
                .owner(owner == null ? thisProcess() : owner);
        request = shared ? request.shared() : request;
        request = maxHolders == null ? request : request.maxHolders(maxHolders);
        return holdAtLeast == null ? request : request.holdAtLeast(holdAtLeast);
    }

    /** Java's own way to the host's name asks DNS, which can take seconds. */
    private static String thisProcess() throws IOException {
        String host = Files.isReadable(HOST_NAME)
                ? "@" + Files.readAllLines(HOST_NAME).get(0)
                : "";
        return System.getProperty("user.name") + host + " pid "
                + ProcessHandle.current().pid();
    }

    private String whyNotGranted(LockHeldException refusal) {
        List<String> owners = refusal.holders().stream()
                .flatMap(holder -> holder.owner().stream())
                .limit(3)
                .toList();
        return "The lock " + key + " is taken" + (owners.isEmpty() ? "." : " by " + String.join(", ", owners) + ".");
    }
}
