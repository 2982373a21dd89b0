package io.sluice.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The figures so far, as Markdown. */
final class Report {
    private final Options options;
    private final Map<Row, List<Double>> samples = new LinkedHashMap<>();
    private final Map<Subject, String> versions = new LinkedHashMap<>();
    private final List<String> failures = new ArrayList<>();

    record Row(String scenario, String measure, Subject subject) {}

    Report(Options options) {
        this.options = options;
    }

    void add(Scenario scenario, Subject subject, Trial trial) {
        versions.computeIfAbsent(subject, _ -> trial.deployment().version());
        for (Trial.Figure figure : trial.figures()) {
            samples.computeIfAbsent(new Row(scenario.name(), figure.measure(), subject), _ -> new ArrayList<>())
                    .add(figure.value());
        }
    }

    void fail(Scenario scenario, Subject subject, Throwable cause) {
        failures.add("**%s on %s failed:** %s"
                .formatted(scenario.name(), subject, cause.toString().replaceAll("\\s+", " ")));
    }

    boolean hasFailures() {
        return !failures.isEmpty();
    }

    String markdown() {
        Map<Row, Double> medians = new HashMap<>();
        samples.forEach((row, values) -> medians.put(row, median(values)));
        List<String> lines = new ArrayList<>(
                List.of("| Scenario | Measure | System | Median | Range | Target |", "|---|---|---|--:|--:|---|"));
        for (Scenario scenario : Scenario.ALL) {
            samples.keySet().stream()
                    .filter(row -> row.scenario().equals(scenario.name()))
                    .collect(Collectors.groupingBy(Row::measure, LinkedHashMap::new, Collectors.toList()))
                    .forEach((_, rows) -> rows.forEach(row -> lines.add(line(row, medians))));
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
        failures.forEach(failure -> lines.add("- " + failure));
        return String.join("\n", lines) + "\n";
    }

    private String line(Row row, Map<Row, Double> medians) {
        List<Double> values = samples.get(row).stream().sorted().toList();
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
