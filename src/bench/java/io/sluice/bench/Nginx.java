package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Api;
import io.sluice.testing.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A backend that answers at once, and counts its calls. */
final class Nginx {
    private final int port = Scratch.freePort();
    private long ownRequests;

    Nginx(Site site) {
        Path folder = site.folder();
        Unchecked.run(() -> Files.writeString(folder.resolve("nginx.conf"), configuration()));
        List<String> command = List.of(Site.program("nginx"), "-e", "stderr", "-p", folder + "/", "-c", "nginx.conf");
        site.start("nginx", command, () -> calls() >= 0);
    }

    String url() {
        return "http://127.0.0.1:" + port + "/";
    }

    /** Runs the work, which must make exactly that many calls. */
    void expectCalls(int expected, Runnable work) {
        long before = calls();
        work.run();
        assertThat(calls() - before).as("calls that reached nginx").isEqualTo(expected);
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
                location / { default_type application/json; return 200 '{"ok":true}'; }
                location = /accepted { return 202; }
                    location = /status { stub_status; }
              }
            }
            """.formatted(port);
    }
}
