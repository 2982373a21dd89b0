package io.sluice.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Api;
import io.sluice.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** The {@link Image}'s entry point as a process, on a free port. */
final class Container implements AutoCloseable {
    private final int port = Scratch.freePort();
    private final Path log = Scratch.folder().resolve("log");
    private final Process process;

    Container(Path volume, Map<String, String> environment) throws IOException {
        ProcessBuilder start = Image.command(Image.app(), "./start", "--server.port=" + port);
        start.environment().put("SLUICE_DATA_DIR", volume.toString());
        // The JVM then fails, rather than start slowly, if the cache does not fit.
        start.environment().put("JAVA_OPTS", "-XX:AOTMode=on");
        start.environment().putAll(environment);
        process = start.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    }

    Container awaitStatus(String probe) throws IOException {
        await().atMost(Duration.ofMinutes(2))
                .ignoreException(UncheckedIOException.class)
                .until(() -> !process.isAlive() || api().get(probe).status() == 200);
        assertThat(process.isAlive()).as(log()).isTrue();
        return this;
    }

    Api api() {
        return new Api(port);
    }

    Process process() {
        return process;
    }

    String log() throws IOException {
        return Files.readString(log);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
