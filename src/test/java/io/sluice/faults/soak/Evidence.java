package io.sluice.faults.soak;

import static java.util.stream.Collectors.joining;

import io.sluice.faults.Finding;
import io.sluice.faults.Timing;
import io.sluice.faults.soak.FaultSchedule.Fault;
import io.sluice.faults.soak.Ledger.Line;
import io.sluice.testing.Api;
import io.sluice.testing.JarServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** All records of a soak in the order of time, for whoever must look into a finding. */
final class Evidence {
    private static final int LINES_FOR_A_CLUE = 12;
    private static final long LEAD_UP = Duration.ofSeconds(12).toNanos();

    private final Ledger ledger;
    private final Collection<Fault> faults;
    private final List<Line> lines;

    Evidence(Ledger ledger, Collection<Fault> faults) {
        this.ledger = ledger;
        this.faults = faults;
        lines = Stream.of(
                        ledger.journal.stream(),
                        faults.stream().map(Evidence::asLine),
                        ledger.calls.stream().map(call -> new Line(call.began(), call.toString())),
                        ledger.permits.stream().map(permit -> new Line(permit.began(), permit.toString())),
                        ledger.grants.stream().map(grant -> new Line(grant.began(), grant.toString())))
                .flatMap(some -> some)
                .sorted(Comparator.comparingLong(Line::at))
                .toList();
    }

    /** The finding, the last records that name each of its clues, and the faults around those. */
    String explain(Finding finding) {
        List<Line> shown = finding.clues().stream()
                .flatMap(clue -> lines.reversed().stream()
                        .filter(line -> line.at() <= finding.at() && line.text().contains(clue))
                        .limit(LINES_FOR_A_CLUE))
                .distinct()
                .toList();
        List<Long> times = Stream.concat(Stream.of(finding.at()), shown.stream().map(Line::at))
                .toList();
        Stream<Line> around = faults.stream()
                .filter(fault -> times.stream().anyMatch(at -> fault.began() <= at && at <= fault.ended() + LEAD_UP))
                .map(Evidence::asLine);
        return Stream.concat(shown.stream(), around)
                .sorted(Comparator.comparingLong(Line::at))
                .map(line -> "\n    " + text(line))
                .collect(joining("", Timing.onTheClock(finding.at()) + " " + finding.text(), ""));
    }

    /** Sluice's own account of each item that the finding names. */
    String historiesOf(Finding finding, Api api) {
        return ledger.batches.values().stream()
                .flatMap(batch -> IntStream.range(0, batch.upload.payments().size())
                        .filter(index -> finding.clues()
                                .contains(batch.upload.payments().get(index).reference()))
                        .mapToObj(index -> batch.path() + "/items/" + index))
                .map(path -> "\n    " + path + " is "
                        + api.async(_ -> api.get(path).body())
                                .orTimeout(5, TimeUnit.SECONDS)
                                .exceptionally(Throwable::toString)
                                .join())
                .collect(joining());
    }

    void writeTo(Path folder, List<Finding> findings, List<JarServer> replicas) throws IOException {
        Files.createDirectories(folder);
        Files.write(
                folder.resolve("records.txt"),
                lines.stream().map(Evidence::text).toList());
        Files.write(
                folder.resolve("findings.txt"),
                findings.stream()
                        .map(finding -> text(new Line(finding.at(), finding.text())))
                        .toList());
        for (int replica = 0; replica < replicas.size(); replica++) {
            Files.writeString(
                    folder.resolve("replica-" + replica + ".log"),
                    replicas.get(replica).log());
        }
    }

    private static Line asLine(Fault fault) {
        return new Line(fault.began(), fault.toString());
    }

    private static String text(Line line) {
        return Timing.onTheClock(line.at()) + " " + line.text();
    }
}
