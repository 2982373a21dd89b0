package io.sluice.faults;

import io.sluice.testing.Programs;
import io.sluice.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An installed server, run from a configuration file in a folder of its own. */
final class Daemon implements AutoCloseable {
    final Path folder = Scratch.folder();
    private Process process;

    /** The file's path is the last argument. */
    Daemon start(String configuration, String program, String... arguments) {
        try {
            List<String> command = new ArrayList<>(List.of(arguments));
            command.addFirst(Programs.require(program, Path.of("/usr/sbin")).toString());
            command.add(Files.writeString(folder.resolve("configuration.yml"), configuration)
                    .toString());
            process = new ProcessBuilder(Programs.unprivileged(command))
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(
                            folder.resolve("log").toFile()))
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Scratch.closeAtExit(this);
    }

    /** SIGKILL. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
