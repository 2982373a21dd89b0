package io.sluice.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The figures so far, as Markdown. */
final class Report {
    private static final Pattern VERSION_LINE = Pattern.compile("- `(.+)`: (.+)");

    private final Options options;
    private final long start = System.nanoTime();
    private final Map<Row, List<Double>> earlier = new LinkedHashMap<>();
    private final Map<Row, List<Double>> samples = new LinkedHashMap<>();
    private final Map<Subject, String> versions = new LinkedHashMap<>();
    private final List<String> failures = new ArrayList<>();

    record Row(String scenario, String measure, Subject subject) {}

    Report(Options options) {
        this.options = options;
        options.earlierReports().forEach(this::readEarlier);
    }

    /** A later report's row takes the place of an earlier one's. Three samples stand for its median and its range. */
    private void readEarlier(Path report) {
        if (!Files.isRegularFile(report)) {
            throw new IllegalArgumentException("There is no report " + report + ".");
        }
        for (String line : Unchecked.get(() -> Files.readAllLines(report))) {
            String[] cells = line.split(" *\\| *", -1);
            Matcher version = VERSION_LINE.matcher(line);
            if (cells.length == 8 && cells[4].matches("[\\d,.]+")) {
                earlier.put(
                        new Row(cells[1], cells[2], Subject.named(cells[3])),
                        Stream.of((cells[4] + " to " + cells[5]).split(" to "))
                                .map(number -> Double.valueOf(number.replace(",", "")))
                                .toList());
            } else if (version.matches()) {
                versions.put(Subject.named(version.group(1)), version.group(2));
            }
        }
    }

    void add(Scenario scenario, Subject subject, Trial trial) {
        versions.put(subject, trial.deployment().version());
        for (Trial.Figure figure : trial.figures()) {
            samples.computeIfAbsent(new Row(scenario.name(), figure.measure(), subject), _ -> new ArrayList<>())
                    .add(figure.value());
        }
    }

    void fail(Scenario scenario, Subject subject, Throwable cause) {
        earlier.keySet().removeIf(row -> row.scenario().equals(scenario.name()) && row.subject() == subject);
        failures.add("**%s on %s failed:** %s"
                .formatted(scenario.name(), subject, cause.toString().replaceAll("\\s+", " ")));
    }

    boolean hasFailures() {
        return !failures.isEmpty();
    }

    String markdown() {
        Map<Row, List<Double>> all = new LinkedHashMap<>(earlier);
        all.putAll(samples);
        Map<Row, Double> medians = new HashMap<>();
        all.forEach((row, values) -> medians.put(row, median(values)));
        List<String> lines = new ArrayList<>(
                List.of("| Scenario | Measure | System | Median | Range | Target |", "|---|---|---|--:|--:|---|"));
        for (Scenario scenario : Scenario.ALL) {
            all.keySet().stream()
                    .filter(row -> row.scenario().equals(scenario.name()))
                    .collect(Collectors.groupingBy(Row::measure, LinkedHashMap::new, Collectors.toList()))
                    .forEach((_, rows) -> rows.forEach(row -> lines.add(line(row, all.get(row), medians))));
        }
        lines.add("");
        lines.add("- Machine: " + Machine.describe());
        versions.forEach((subject, version) -> lines.add("- `" + subject + "`: " + version));
        lines.add("- Warm-up %s s, duration %s s, repeats %d, rounds %d, scale %s, JVM flags %s"
                .formatted(
                        number(options.warmUp().toMillis() / 1e3),
                        number(options.duration().toMillis() / 1e3),
                        options.repeats(),
                        options.rounds(),
                        number(options.scale()),
                        options.jvmFlags()));
        if (!earlier.isEmpty()) {
            lines.add("- Figures that this run did not measure are from " + options.earlierReports());
        }
        lines.add("- This run took %s s".formatted(number((System.nanoTime() - start) / 1e9)));
        failures.forEach(failure -> lines.add("- " + failure));
        return String.join("\n", lines) + "\n";
    }

    private String line(Row row, List<Double> measured, Map<Row, Double> medians) {
        List<Double> values = measured.stream().sorted().toList();
        String range = values.size() == 1 ? "" : number(values.getFirst()) + " to " + number(values.getLast());
        String targets = Target.ALL.stream()
                .filter(target -> target.row().equals(row))
                .map(target -> target.judge(medians))
                .filter(judgement -> !judgement.isEmpty())
                .collect(Collectors.joining("; "));
        return "| %s | %s | %s | %s | %s | %s |"
                .formatted(row.scenario(), row.measure(), row.subject(), number(medians.get(row)), range, targets);
    }

    private static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    /** To three significant digits. */
    static String number(double value) {
        return new DecimalFormat("#,##0.####").format(BigDecimal.valueOf(value).round(new MathContext(3)));
    }
}
