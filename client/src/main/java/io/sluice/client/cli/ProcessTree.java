package io.sluice.client.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A command and all that it starts. The command stays in this process group, where it keeps the terminal, so neither a
 * group nor a parent tells which processes are its own. They are told by a mark that each inherits twice: as the name
 * of a variable, and as its limit on file locks, which Linux shows but does not enforce.
 *
 * <p>tree.sh finds them, so that the {@link Watchdog} can do so without a JVM. One thread uses this class.
 */
final class ProcessTree {
    /** In a session of its own, the script is spared when this process group is stopped or killed. */
    private static final String DETACH = "command -v setsid >/dev/null && exec setsid \"$@\"; exec \"$@\"";

    private final String mark = Long.toString(ThreadLocalRandom.current().nextLong(1L << 60, 1L << 62));
    private final String script;

    /** The processes that were last seen. They are followed even if they have shed the mark, as after su. */
    private List<String> known = List.of();

    ProcessTree() throws IOException {
        try (InputStream source = Objects.requireNonNull(ProcessTree.class.getResourceAsStream("tree.sh"))) {
            script = new String(source.readAllBytes(), US_ASCII);
        }
    }

    /** Starts the command with this process's terminal and streams. If it cannot run, its status is 126 or 127. */
    Process start(List<String> command, Map<String, String> variables) throws IOException {
        StringBuilder launch = new StringBuilder("ulimit -S -x " + mark + " 2>/dev/null; ");
        variables.forEach((name, value) -> launch.append("export " + name + "=" + Shell.asciiWord(value) + "; "));
        launch.append("eval \"set -- $*\"; exec \"$@\"");
        List<String> words = new ArrayList<>();
        for (String argument : command) {
            words.add(Shell.asciiWord(argument));
        }
        ProcessBuilder builder = new ProcessBuilder(Shell.command(launch.toString(), "sluice", words)).inheritIO();
        builder.environment().put("SLUICE_TREE_" + mark, "1");
        return builder.start();
    }

    /** Follows a process whether or not it has the mark. */
    void adopt(Process process) throws IOException, InterruptedException {
        List<String> before = known;
        run("list", Long.toString(process.pid()));
        if (!process.isAlive()) {
            // Its id may have been another's by the time of the search.
            known = before;
        }
    }

    /** Looks for the processes anew, and returns whether there are any. */
    boolean search() throws IOException, InterruptedException {
        run("list");
        return !known.isEmpty();
    }

    void signal(String name) throws IOException, InterruptedException {
        run("signal", name);
    }

    /** Signals the processes that a signal to this process group does not reach. */
    void signalOtherGroups(String name) throws IOException, InterruptedException {
        List<String> all = known;
        run("others", name);
        known = all;
    }

    /** False if some process outlasts SIGKILL for seconds, as another user's does. */
    boolean kill() throws IOException, InterruptedException {
        run("kill");
        return known.isEmpty();
    }

    /** The processes that were last seen, as the script writes them. */
    String known() {
        return String.join(" ", known);
    }

    /** The same, for people. */
    String ids() {
        return String.join(", ", known).replaceAll(":[^,]*", "");
    }

    Process startWatching() throws IOException {
        return script(List.of("watch")).start();
    }

    private void run(String... verb) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(verb));
        arguments.addAll(known);
        known = Helpers.despiteSignals(() -> foundBy(script(arguments).start()));
    }

    private static List<String> foundBy(Process search) throws IOException, InterruptedException {
        String found = new String(search.getInputStream().readAllBytes(), US_ASCII).strip();
        if (search.waitFor() != 0) {
            throw new IOException("The search for the command's processes ended with status " + search.exitValue());
        }
        return found.isEmpty() ? List.of() : List.of(found.split(" "));
    }

    private ProcessBuilder script(List<String> verb) {
        List<String> arguments = new ArrayList<>(List.of(mark));
        arguments.addAll(verb);
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", DETACH, "detach"));
        command.addAll(Shell.command("eval \"$SLUICE_WATCHDOG\"", "watchdog", arguments));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(Redirect.DISCARD);
        // As an argument, the whole script would show in every list of processes.
        builder.environment().put("SLUICE_WATCHDOG", script);
        return builder;
    }
}
