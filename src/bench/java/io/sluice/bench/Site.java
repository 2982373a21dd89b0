package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Programs;
import io.sluice.testing.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** Owns the processes, folders and connections of one deployment. All of them stay on loopback. */
final class Site implements AutoCloseable {
    private static final Path LOGS = Path.of("target", "bench", "logs").toAbsolutePath();

    private final Options options;
    private final Setup setup;
    private final Deque<AutoCloseable> owned = new ConcurrentLinkedDeque<>();
    private final Deque<Wire> wires = new ArrayDeque<>();
    private final List<Process> processes = new ArrayList<>();
    private final Set<String> warm = new HashSet<>();
    private Nginx nginx;
    private Nginx hook;
    private Postgres postgres;

    Site(Options options, Setup setup) {
        this.options = options;
        this.setup = setup;
    }

    Options options() {
        return options;
    }

    Setup setup() {
        return setup;
    }

    <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    Path folder() {
        Path folder = Scratch.folder();
        own(() -> FileSystemUtils.deleteRecursively(folder));
        return folder;
    }

    Wire wire(int port, Map<String, String> headers) {
        wires.push(new Wire(port, headers));
        return wires.getFirst();
    }

    void hangUp() {
        wires.forEach(Wire::close);
        wires.clear();
    }

    Nginx nginx() {
        if (nginx == null) {
            nginx = new Nginx(this);
        }
        return nginx;
    }

    /** Takes the notifications, which may come at any time and so must not count as calls. */
    Nginx hook() {
        if (hook == null) {
            hook = new Nginx(this);
        }
        return hook;
    }

    Postgres postgres() {
        if (postgres == null) {
            postgres = new Postgres(this);
        }
        return postgres;
    }

    /** True the first time only. */
    boolean needsWarming(String work) {
        return warm.add(work);
    }

    /** The path of a program on PATH. */
    static String program(String name) {
        return Programs.require(name, Path.of("/usr/sbin")).toString();
    }

    /** Starts a server in an empty folder, and waits until the probe holds. */
    Process start(String name, List<String> command, Callable<Boolean> ready) {
        Path log = Unchecked.get(() -> Files.createDirectories(LOGS)).resolve(name + ".log");
        List<String> launcher = setup == Setup.SLOW_SYNC ? List.of(compileSlowSync()) : List.of();
        Process process = Unchecked.get(new ProcessBuilder(
                        Stream.concat(launcher.stream(), command.stream()).toList())
                .directory(folder().toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))::start);
        processes.add(process);
        Scratch.closeAtExit(own(() -> stop(process)));
        await(name)
                .atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(25))
                .ignoreExceptions()
                .until(() -> !process.isAlive() || ready.call());
        assertThat(process.isAlive()).as("%s runs (see %s)", name, log).isTrue();
        return process;
    }

    private String compileSlowSync() {
        String launcher = folder().resolve("slow-sync").toString();
        Programs.run(new ProcessBuilder(program("gcc"), "-O2", "-pthread", "-o", launcher, "src/bench/c/slow-sync.c"));
        return launcher;
    }

    private static void stop(Process process) throws InterruptedException {
        process.destroy();
        if (!process.waitFor(Duration.ofSeconds(20))) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().waitFor();
        }
    }

    /** Lets the servers finish clearing up after earlier work, for half a minute at most. */
    void awaitQuiet() {
        for (int check = 0; check < 150; check++) {
            long before = cpuMillis();
            Unchecked.sleep(Duration.ofMillis(200));
            if (cpuMillis() - before <= 40) {
                return;
            }
        }
    }

    private long cpuMillis() {
        return processes.stream()
                .flatMap(process -> Stream.concat(Stream.of(process.toHandle()), process.descendants()))
                .flatMap(process -> process.info().totalCpuDuration().stream())
                .mapToLong(Duration::toMillis)
                .sum();
    }

    @Override
    public void close() {
        hangUp();
        while (!owned.isEmpty()) {
            Unchecked.run(owned.pop()::close);
        }
    }
}
