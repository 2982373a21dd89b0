package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.JarServer;
import io.sluice.testing.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutOfMemoryTest {
    @Test
    void theProcessEndsThoughNoOptionAsksForItAndTheErrorIsCaught() throws Exception {
        Path folder = Scratch.folder();
        Path log = folder.resolve("log");
        Process process = new ProcessBuilder(
                        JarServer.JAVA,
                        "-Xmx128m",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Glutton.class.getName(),
                        "--server.port=0")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(process.waitFor(Duration.ofMinutes(2))).isTrue();
            assertThat(Files.readString(log)).contains("Started", "Terminating due to java.lang.OutOfMemoryError");
            assertThat(process.exitValue()).isEqualTo(3);
        } finally {
            process.destroyForcibly();
        }
    }

    /** Starts Sluice, and then fills the heap as a faulty plug-in could. */
    static final class Glutton {
        private Glutton() {}

        public static void main(String[] arguments) {
            Sluice.main(arguments);
            List<byte[]> kept = new ArrayList<>();
            try {
                while (kept.size() < 1_000) {
                    kept.add(new byte[1 << 20]);
                }
            } catch (Throwable swallowed) {
                kept.clear();
            }
            Runtime.getRuntime().halt(0);
        }
    }
}
