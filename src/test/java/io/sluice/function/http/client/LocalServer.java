package io.sluice.function.http.client;

import static org.awaitility.Awaitility.await;

import io.sluice.testing.Programs;
import io.sluice.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** An installed program that serves a port on loopback. */
final class LocalServer implements AutoCloseable {
    final int port = Scratch.freePort();
    private final Path folder = Scratch.folder();
    private final Process process;

    /** The file is the program's last argument, and PORT in it stands for the port. */
    private LocalServer(String file, String whenReady, String program, String... options) throws IOException {
        Files.writeString(folder.resolve("input"), file.replace("PORT", "" + port));
        ProcessBuilder command = new ProcessBuilder(options);
        command.command().addFirst(Programs.require(program).toString());
        command.command().addLast("input");
        process = command.directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
        Scratch.closeAtExit(this);
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(10))
                .failFast(() -> !process.isAlive())
                .until(() -> log().contains(whenReady));
    }

    static LocalServer tinyproxy(String settings) throws IOException {
        return new LocalServer(
                "Port PORT\nListen 127.0.0.1\nLogLevel Info\n" + settings + "\n",
                "Accepting connections",
                "tinyproxy",
                "-d",
                "-c");
    }

    /** The script's last expression is a server. */
    static LocalServer node(String script) throws IOException {
        return new LocalServer(script + ".listen(PORT, '127.0.0.1', () => console.log('ready'))", "ready", "node");
    }

    String log() {
        try {
            return Files.readString(folder.resolve("log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
