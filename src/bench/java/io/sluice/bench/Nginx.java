package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Api;
import io.sluice.testing.Programs;
import io.sluice.testing.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/** A backend that answers at once, and counts its calls. */
final class Nginx {
    private static final String CERTIFICATE_REQUEST = " req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
            + " -subj /CN=bank -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem";

    private final int port = Scratch.freePort();
    private final int tlsPort = Scratch.freePort();
    private final Path folder;
    private long ownRequests;

    Nginx(Site site) {
        folder = site.folder();
        Programs.run(new ProcessBuilder((Site.program("openssl") + CERTIFICATE_REQUEST).split(" "))
                .directory(folder.toFile()));
        Unchecked.run(() -> Files.writeString(folder.resolve("large.json"), statement()));
        Unchecked.run(() -> Files.writeString(folder.resolve("nginx.conf"), configuration()));
        List<String> command = List.of(Site.program("nginx"), "-e", "stderr", "-p", folder + "/", "-c", "nginx.conf");
        site.start("nginx", command, () -> calls() >= 0);
    }

    String url() {
        return "http://127.0.0.1:" + port + "/";
    }

    String tlsUrl() {
        return "https://127.0.0.1:" + tlsPort + "/";
    }

    /** Sluice reaches any host but 127.0.0.1 through its proxy. That is nginx too, which answers such a call itself. */
    String urlBehindProxy() {
        return "http://localhost:" + port + "/";
    }

    Path key() {
        return folder.resolve("key.pem");
    }

    Path certificate() {
        return folder.resolve("certificate.pem");
    }

    /** About 60 KB of JSON. */
    private static String statement() {
        return Payment.some(300).stream()
                .map(Payment::json)
                .collect(Collectors.joining(",", "{\"lines\":[", "],\"ok\":true}"));
    }

    /** Runs the work, which must make exactly that many calls. */
    void expectCalls(int expected, Runnable work) {
        long before = calls();
        work.run();
        assertThat(calls() - before).as("calls that reached nginx").isEqualTo(expected);
    }

    void awaitCalls(long total) {
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> calls() >= total);
    }

    long calls() {
        String totals =
                new Api(port).get("/status").expect(200).body().lines().toList().get(2);
        ownRequests++;
        return Long.parseLong(totals.strip().replaceFirst(".* ", "")) - ownRequests;
    }

    private String configuration() {
        return """
            daemon off;
            master_process off;
            pid nginx.pid;
            events { worker_connections 4096; }
            http {
              access_log off;
              keepalive_requests 1000000000;
              client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
              server {
                listen 127.0.0.1:%d;
                listen 127.0.0.1:%d ssl;
                ssl_certificate certificate.pem; ssl_certificate_key key.pem;
                default_type application/json;
                location / { return 200 '{"ok":true}'; }
                location = /accepted { return 202; }
                location = /422 { return 422 '{"code":"51"}'; }
                location = /500 { return 500 '{"error":"internal"}'; }
                location = /token { return 200 '{"access_token":"a-token-for-the-bench","token_type":"Bearer"}'; }
                location = /xml {
                  default_type text/xml;
                  return 200 '<s:Envelope xmlns:s="urn:s"><s:Body><Transfer><Status>BOOKED</Status></Transfer></s:Body></s:Envelope>';
                }
                location = /large.json { root .; }
                location = /status { stub_status; }
              }
            }
            """.formatted(port, tlsPort);
    }
}
