package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.JarServer;
import io.sluice.testing.Scratch;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;

/** One client's requests to two new servers on SQLite, of which one has {@code server.ssl}. */
record ServerTls(HttpClient client, String scheme, int port) {
    static void besidePlain(Trial trial) {
        Nginx nginx = trial.site().nginx();
        var trusted = new PemSslStoreBundle(null, PemSslStoreDetails.forCertificate("file:" + nginx.certificate()));
        HttpClient client = trial.site()
                .own(HttpClient.newBuilder()
                        .version(HttpClient.Version.HTTP_1_1)
                        .sslContext(SslBundle.of(trusted).createSslContext())
                        .build());
        List<ServerTls> servers = List.of(
                start(trial, client, "http"),
                start(
                        trial,
                        client,
                        "https",
                        "--server.ssl.certificate=file:" + nginx.certificate(),
                        "--server.ssl.certificate-private-key=file:" + nginx.key()));
        Growth.compare(trial, 300, growth -> servers.forEach(server -> server.timeSteps(growth)));
    }

    private static ServerTls start(Trial trial, HttpClient client, String scheme, String... settings) {
        ServerTls server = new ServerTls(client, scheme, Scratch.freePort());
        List<String> command = new ArrayList<>(
                List.of(JarServer.JAVA, "-jar", trial.options().jar().toString(), "--server.port=" + server.port));
        command.addAll(List.of(settings));
        trial.site()
                .start(
                        "sluice-" + scheme,
                        command,
                        () -> server.send("GET", "/actuator/health/readiness", "", 200) != null);
        server.send("PUT", "/pools/paused", "{\"limit\":1,\"function\":{\"type\":\"sleep\"}}", 201);
        server.send("POST", "/pools/paused/pause", "", 200);
        return server;
    }

    private void timeSteps(Growth growth) {
        growth.time(scheme + ": take locks", () -> {
            for (int i = 0; i < growth.size(); i++) {
                send("POST", "/locks/" + UUID.randomUUID(), "", 201);
            }
        });
        String items =
                Payment.some(20 * growth.size()).stream().map(Payment::json).collect(Collectors.joining(","));
        String batch = growth.timed(
                        scheme + ": upload 20 items for each",
                        () -> send("POST", "/batches", SluicePool.batch("paused", "", items), 202))
                .headers()
                .firstValue("Location")
                .orElseThrow();
        growth.time(
                scheme + ": export them",
                () -> assertThat(send("GET", URI.create(batch).getPath() + "/items", "", 200, "text/csv")
                                .body()
                                .lines()
                                .count())
                        .isEqualTo(20L * growth.size() + 1));
    }

    private HttpResponse<String> send(String method, String path, String body, int status) {
        return send(method, path, body, status, "*/*");
    }

    private HttpResponse<String> send(String method, String path, String body, int status, String accept) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(scheme + "://127.0.0.1:" + port + path))
                .headers("Content-Type", "application/json", "Accept", accept)
                .method(method, BodyPublishers.ofString(body))
                .build();
        HttpResponse<String> answer = Unchecked.get(() -> client.send(request, BodyHandlers.ofString()));
        assertThat(answer.statusCode()).as("%s %s", method, path).isEqualTo(status);
        return answer;
    }
}
