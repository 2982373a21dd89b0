package io.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.testing.Api;
import io.sluice.testing.Scratch;
import java.util.Base64;
import java.util.List;

/** A one-member etcd with default settings, which sync its log before each answer. */
abstract class Etcd implements Deployment.Locks {
    /** Outlasts any scenario, so that no client spends time on renewals. */
    static final int LEASE_SECONDS = 3_600;

    final int port = Scratch.freePort();
    final Api api = new Api(port);

    Etcd(Site site) {
        String peer = "http://127.0.0.1:" + Scratch.freePort();
        List<String> command = List.of(
                Site.program("etcd"),
                "--listen-client-urls=" + api.base(),
                "--advertise-client-urls=" + api.base(),
                "--listen-peer-urls=" + peer,
                "--initial-advertise-peer-urls=" + peer,
                "--initial-cluster=default=" + peer,
                "--logger=zap",
                "--log-level=error");
        site.start("etcd", command, () -> api.get("/health").status() == 200);
    }

    static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    @Override
    public String version() {
        return "etcd " + api.get("/version").text("/etcdserver");
    }

    @Override
    public boolean holdsAny(String prefix) {
        String range = "{\"key\":\"%s\",\"range_end\":\"%s\"}".formatted(base64(prefix), base64(prefix + "~"));
        return api.post("/v3/kv/range", range).expect(200).json().has("kvs");
    }
}
