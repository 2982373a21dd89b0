package io.sluice.dispatch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.JarServer;
import io.sluice.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Runs {@code -Dseeds} seeds of the simulation, from a new {@code -DfirstSeed} unless that is given. The simulations of
 * one JVM share a clock, so each core gets a JVM with a {@link SeedRange} of its own.
 */
@EnabledIfSystemProperty(named = "seeds", matches = ".+")
class SimulationSoakTest {
    @Test
    void thePromisesHoldForNewSeeds() {
        long seeds = Long.parseLong(System.getProperty("seeds"));
        long first = Long.getLong("firstSeed", new Random().nextInt(1_000_000_000));
        int jvms = Math.clamp(seeds, 1, Runtime.getRuntime().availableProcessors());
        System.out.printf("Simulating %d seeds in %d JVMs, with -DfirstSeed=%d%n", seeds, jvms, first);
        long began = System.nanoTime();

        CompletableFuture.allOf(IntStream.range(0, jvms)
                        .mapToObj(jvm -> start(first + seeds * jvm / jvms, first + seeds * (jvm + 1) / jvms))
                        .toArray(CompletableFuture[]::new))
                .join();

        System.out.printf(
                "The promises held for %d seeds from %d on, in %d s%n",
                seeds, first, Duration.ofNanos(System.nanoTime() - began).toSeconds());
    }

    private static CompletableFuture<Void> start(long first, long end) {
        List<String> command = List.of(
                JarServer.JAVA,
                "-ea",
                "-Xmx1g",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "-DstoresInMemory=true",
                "-Dlogging.level.io.sluice.events=off",
                "-cp",
                System.getProperty("java.class.path"),
                SeedRange.class.getName(),
                Long.toString(first),
                Long.toString(end));
        return CompletableFuture.runAsync(() -> run(command), Thread::startVirtualThread);
    }

    /** A failure is printed at once, since the other JVMs may go on for minutes. */
    private static void run(List<String> command) {
        try {
            Process jvm = new ProcessBuilder(command).redirectErrorStream(true).start();
            Scratch.<AutoCloseable>closeAtExit(jvm::destroy);
            String output = new String(jvm.getInputStream().readAllBytes(), UTF_8);
            System.out.print(output);
            assertThat(jvm.onExit().join().exitValue()).as("%s", output).isZero();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
