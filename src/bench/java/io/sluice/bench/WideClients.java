package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Cli;
import io.sluice.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Batches and lists through the Java client and the command line. Each pass starts new JVMs, as a script would. */
final class WideClients {
    private WideClients() {}

    static void batchInJava(Trial trial) {
        inJava(trial, "batch", 10_000);
    }

    static void holdsInJava(Trial trial) {
        Headline.warmLocks(trial);
        inJava(trial, "holds", 100);
    }

    private static void inJava(Trial trial, String work, int usualSize) {
        Growth.compare(trial, usualSize, growth -> {
            try (SluicePool pool =
                    trial.sluice().open(Headline.CLIENTS, trial.site().nginx().url())) {
                pool.change("{\"maxPermits\":8}");
                new ClientProgram(trial, "ClientSteps", List.of(trial.sluice().url(), work, pool.name(), growth.size()))
                        .readFigures(growth::record);
            }
        });
    }

    static void commandLine(Trial trial) {
        Growth.compare(trial, 10_000, growth -> {
            List<Payment> payments = Payment.some(growth.size());
            Path folder = trial.site().folder();
            Unchecked.run(() -> Files.write(folder.resolve("may.csv"), WideFiles.lines(Payment.csvLines(payments))));
            Shell shell = new Shell(trial.sluice().url(), folder, growth);
            try (SluicePool pool = new SluicePool(
                    trial.sluice(), Headline.CLIENTS, trial.site().nginx().url(), WideFiles.BODY)) {
                pool.change("{\"itemKey\":\"{reference}\"}");
                shell.time("run --dry-run", "run may.csv --dry-run --pool " + pool.name());
                trial.site()
                        .nginx()
                        .expectCalls(growth.size(), () -> shell.time("run", "run may.csv --pool " + pool.name()));
                String batch =
                        trial.sluice().api().get("/batches?pool=" + pool.name()).text("/batches/0/id");
                shell.time("status", "status " + batch);
                assertThat(shell.time("export", "export " + batch).lines().count())
                        .isGreaterThan(growth.size());
                shell.time("export --json", "export --json " + batch);
                String last = payments.getLast().reference();
                assertThat(shell.time("find by key", "find " + last + " --pool " + pool.name()))
                        .contains("succeeded");
                assertThat(shell.time("find by text", "find " + last + " --batch " + batch))
                        .contains("succeeded");
            }
        });
    }

    private record Shell(String url, Path folder, Growth growth) {
        /** Returns what {@code sluice} printed. */
        String time(String step, String arguments) {
            ProcessBuilder command = new ProcessBuilder(
                            Stream.concat(Stream.of(Cli.LAUNCHER.toString()), Stream.of(arguments.split(" ")))
                                    .toList())
                    .directory(folder.toFile());
            command.environment().putAll(Cli.environment(url));
            return growth.timed(step, () -> Programs.run(command));
        }
    }
}
