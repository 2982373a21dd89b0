package io.sluice.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.sluice.testing.Api;
import io.sluice.testing.Programs;
import io.sluice.testing.Scratch;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** The installed Prometheus, scraping some ports on loopback every second as the job "sluice". */
final class Prometheus implements AutoCloseable {
    private final int port = Scratch.freePort();
    private final Process process;

    Prometheus(String token, int... targets) throws IOException {
        Path folder = Scratch.folder();
        Files.writeString(folder.resolve("prometheus.yml"), """
                scrape_configs:
                  - job_name: sluice
                    scrape_interval: 1s
                    metrics_path: /actuator/prometheus
                    authorization: {credentials: %s}
                    static_configs: [{targets: [%s]}]
                """.formatted(
                        token,
                        IntStream.of(targets)
                                .mapToObj(target -> "'127.0.0.1:" + target + "'")
                                .collect(joining(","))));
        process = new ProcessBuilder(
                        Programs.require("prometheus").toString(),
                        "--config.file=prometheus.yml",
                        "--storage.tsdb.path=data",
                        "--web.listen-address=127.0.0.1:" + port)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
    }

    /** The value of each series, now. */
    List<Double> query(String expression) {
        JsonNode answer = new Api(port)
                .get("/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8))
                .expect(200)
                .json();
        return answer.at("/data/result")
                .valueStream()
                .map(series -> Double.valueOf(series.at("/value/1").asString().replace("Inf", "Infinity")))
                .toList();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
