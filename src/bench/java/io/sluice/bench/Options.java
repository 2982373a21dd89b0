package io.sluice.bench;

import static java.util.Map.entry;

import io.sluice.testing.JarServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The command line. An empty list of scenarios or systems means the usual ones. */
record Options(
        List<String> scenarios,
        List<String> systems,
        List<String> skipped,
        List<Path> earlierReports,
        Duration warmUp,
        Duration duration,
        int repeats,
        int rounds,
        double scale,
        List<Integer> roundTripMillis,
        Duration snapshot,
        Path jar,
        List<String> jvmFlags,
        List<String> clientJvmFlags) {

    /** Throws {@link IllegalArgumentException} for what it does not understand. */
    static Options parse(String... arguments) {
        List<String> scenarios = new ArrayList<>();
        List<String> jvmFlags = new ArrayList<>();
        List<String> clientJvmFlags = new ArrayList<>();
        Map<String, String> values = new HashMap<>(Map.ofEntries(
                entry("--systems", ""),
                entry("--skip", ""),
                entry("--with", ""),
                entry("--warm-up", "25"),
                entry("--duration", "4"),
                entry("--repeats", "3"),
                entry("--rounds", "1"),
                entry("--scale", "1"),
                entry("--round-trips", "2,5"),
                entry("--snapshot", "600"),
                entry("--jar", JarServer.JAR.toString())));
        for (String argument : arguments) {
            String[] option = argument.split("=", 2);
            if (!argument.startsWith("-")) {
                scenarios.add(argument);
            } else if (option.length == 2 && option[0].equals("--jvm")) {
                jvmFlags.add(option[1]);
            } else if (option.length == 2 && option[0].equals("--client-jvm")) {
                clientJvmFlags.add(option[1]);
            } else if (option.length < 2 || values.replace(option[0], option[1]) == null) {
                throw new IllegalArgumentException(
                        "Cannot read %s. The options, with their defaults, are --jvm=FLAG, --client-jvm=FLAG and %s."
                                .formatted(argument, values));
            }
        }
        return new Options(
                scenarios,
                names(values, "--systems"),
                names(values, "--skip"),
                names(values, "--with").stream().map(Path::of).toList(),
                Duration.ofMillis((long) (1_000 * positive(values, "--warm-up"))),
                Duration.ofMillis((long) (1_000 * positive(values, "--duration"))),
                (int) Math.ceil(positive(values, "--repeats")),
                (int) Math.ceil(positive(values, "--rounds")),
                positive(values, "--scale"),
                wholeNumbers(values, "--round-trips"),
                Duration.ofMillis((long) (1_000 * positive(values, "--snapshot"))),
                Path.of(values.get("--jar")).toAbsolutePath(),
                jvmFlags,
                clientJvmFlags);
    }

    private static List<String> names(Map<String, String> values, String name) {
        return Stream.of(values.get(name).split(","))
                .filter(value -> !value.isEmpty())
                .toList();
    }

    private static double positive(Map<String, String> values, String name) {
        String text = values.get(name);
        if (!text.matches("\\d*\\.?\\d+") || Double.parseDouble(text) == 0) {
            throw new IllegalArgumentException(name + " must be a number above 0.");
        }
        return Double.parseDouble(text);
    }

    private static List<Integer> wholeNumbers(Map<String, String> values, String name) {
        if (!values.get(name).matches("[1-9]\\d{0,2}(,[1-9]\\d{0,2})*")) {
            throw new IllegalArgumentException(name + " must be numbers from 1 to 999, with commas between them.");
        }
        return Stream.of(values.get(name).split(","))
                .map(Integer::valueOf)
                .sorted()
                .toList();
    }

    int scaled(int size) {
        return (int) Math.max(1, size * scale);
    }
}
