package io.sluice.bench;

import java.nio.file.Files;
import java.nio.file.Path;

/** What the figures were measured on. */
final class Machine {
    private Machine() {}

    static String describe() {
        return "%d cores of %s, %d GiB, %s %s, Java %s (%s)"
                .formatted(
                        Runtime.getRuntime().availableProcessors(),
                        procValue("cpuinfo", "model name"),
                        Math.round(mebibytes("meminfo", "MemTotal") / 1024),
                        System.getProperty("os.name"),
                        System.getProperty("os.version"),
                        System.getProperty("java.version"),
                        System.getProperty("java.vendor"));
    }

    /** The name and version of the jar that holds the class. */
    static String library(Class<?> type) {
        return type.getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath()
                .replaceAll(".*/|\\.jar$", "");
    }

    static double residentMebibytes(Process process) {
        return mebibytes(process.pid() + "/status", "VmRSS");
    }

    private static double mebibytes(String file, String name) {
        return Long.parseLong(procValue(file, name).replace(" kB", "")) / 1024.0;
    }

    private static String procValue(String file, String name) {
        return Unchecked.get(() -> Files.readAllLines(Path.of("/proc", file))).stream()
                .filter(line -> line.startsWith(name))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse("an unknown kind");
    }
}
