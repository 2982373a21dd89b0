package io.sluice.function.http.client;

import io.sluice.testing.Programs;
import io.sluice.testing.Scratch;
import java.nio.file.Path;
import java.util.List;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;

/** A self-signed certificate for localhost and its key, as PEM files that other programs can read too. */
record Certificate(Path file, Path key) {
    static Certificate named(String name) {
        Path folder = Scratch.folder();
        Programs.run(new ProcessBuilder(List.of((Programs.require("openssl")
                                + " req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out crt"
                                + " -addext subjectAltName=DNS:localhost -subj /CN=" + name)
                        .split(" ", -1)))
                .directory(folder.toFile()));
        return new Certificate(folder.resolve("crt"), folder.resolve("key"));
    }

    SslBundle trusting(Certificate peer) {
        return SslBundle.of(new PemSslStoreBundle(store().withPrivateKey("file:" + key), peer.store()));
    }

    /** A bundle that trusts this certificate and has none of its own. */
    SslBundle trustOnly() {
        return SslBundle.of(new PemSslStoreBundle(null, store()));
    }

    private PemSslStoreDetails store() {
        return PemSslStoreDetails.forCertificate("file:" + file);
    }
}
