package io.sluice.testing;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A real nginx in front of a port on loopback. It speaks HTTP/1.0 to that port, and reads only as its client does. */
public final class NginxProxy implements AutoCloseable {
    private final int port = Scratch.freePort();
    private final Process process;

    public NginxProxy(int upstreamPort) throws IOException {
        String nginx = Programs.require("nginx", Path.of("/usr/sbin")).toString();
        Path folder = Scratch.folder();
        Files.writeString(folder.resolve("nginx.conf"), """
                daemon off;
                master_process off;
                pid nginx.pid;
                events {}
                http {
                  access_log off;
                  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
                  proxy_http_version 1.0;
                  proxy_max_temp_file_size 0;
                  server {
                    listen 127.0.0.1:%d;
                    location / { proxy_pass http://127.0.0.1:%d; }
                    location = /nginx-is-up { return 204; }
                  }
                }
                """.formatted(port, upstreamPort));
        process = new ProcessBuilder(nginx, "-e", "stderr", "-p", folder + "/", "-c", "nginx.conf")
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
        Scratch.closeAtExit(this);
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(20))
                .ignoreException(UncheckedIOException.class)
                .until(() -> api().get("/nginx-is-up").status() == 204);
    }

    public Api api() {
        return new Api(port);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
