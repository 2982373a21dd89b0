package io.sluice.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;

/** Runs the chosen scenarios, with one system deployed at a time. docs/benchmark.md is its manual. */
public final class Bench {
    private final Options options;
    private final Report report;
    private final Path file = Path.of(
            "target",
            "bench",
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss").format(LocalDateTime.now(ZoneOffset.UTC)) + ".md");

    private Bench(Options options) {
        this.options = options;
        report = new Report(options);
    }

    public static void main(String[] arguments) {
        Locale.setDefault(Locale.US);
        LoggingSystem.get(Bench.class.getClassLoader()).setLogLevel(Logger.ROOT_LOGGER_NAME, LogLevel.ERROR);
        try {
            Options options = Options.parse(arguments);
            requireKnown(options.scenarios(), Scenario.ALL.stream().flatMap(Scenario::selectors));
            requireKnown(options.skipped(), Scenario.ALL.stream().flatMap(Scenario::selectors));
            requireKnown(options.systems(), Stream.of(Subject.values()).map(Subject::toString));
            System.exit(new Bench(options).run() ? 0 : 1);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            System.exit(2);
        }
    }

    private static void requireKnown(List<String> chosen, Stream<String> names) {
        List<String> known = names.distinct().toList();
        if (!known.containsAll(chosen)) {
            throw new IllegalArgumentException("Not all of " + chosen + " are among " + known + ".");
        }
    }

    private boolean run() {
        for (int round = 0; round < options.rounds(); round++) {
            for (Setup setup : Setup.values()) {
                for (Subject subject : Subject.values()) {
                    Deque<Scenario> scenarios = Scenario.ALL.stream()
                            .filter(scenario -> scenario.setup() == setup && scenario.isChosen(options, subject))
                            .collect(Collectors.toCollection(ArrayDeque::new));
                    while (!scenarios.isEmpty()) {
                        runUntilFailure(subject, setup, scenarios);
                    }
                }
            }
        }
        System.out.println(report.markdown());
        System.err.println("Saved as " + save());
        return !report.hasFailures();
    }

    /** A failure may leave anything behind, so the scenarios after it need a new deployment. */
    private void runUntilFailure(Subject subject, Setup setup, Deque<Scenario> scenarios) {
        try (Site site = new Site(options, setup)) {
            try {
                Deployment deployment = subject.deployOn(site);
                for (; !scenarios.isEmpty(); scenarios.pop()) {
                    measure(scenarios.getFirst(), subject, new Trial(site, deployment));
                }
            } catch (RuntimeException | AssertionError | LinkageError e) {
                e.printStackTrace();
                report.fail(scenarios.pop(), subject, e);
            }
        }
    }

    private void measure(Scenario scenario, Subject subject, Trial trial) {
        trial.site().awaitQuiet();
        double seconds = Trial.seconds(() -> scenario.work().accept(trial));
        trial.site().hangUp();
        report.add(scenario, subject, trial);
        save();
        System.err.printf("%s on %s took %.0f s%n", scenario.name(), subject, seconds);
    }

    private Path save() {
        Unchecked.run(() -> Files.createDirectories(file.getParent()));
        return Unchecked.get(() -> Files.writeString(file, report.markdown()));
    }
}
