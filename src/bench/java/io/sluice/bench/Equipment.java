package io.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.testing.Programs;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.UUID;

/** The keys, plug-in, proxy, hook and OAuth2 client that some features need in the server's settings. */
final class Equipment {
    private final KeyPair keys = Unchecked.get(() -> {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        return generator.generateKeyPair();
    });

    private final Site site;

    Equipment(Site site) {
        this.site = site;
    }

    /** Each is named "bank", and the plug-in's type is "echo". */
    List<String> forCalls() {
        String client = "--spring.security.oauth2.client.";
        return List.of(
                Commands.SETTING,
                "--sluice.proxy=" + site.nginx().url(),
                "--sluice.no-proxy=127.0.0.1",
                "--sluice.notify-url=" + site.hook().url(),
                "--sluice.plugins-dir=" + buildPlugin(),
                "--sluice.secrets.bank=" + pem("PRIVATE KEY", keys.getPrivate().getEncoded()),
                "--sluice.webhook-secret=whsec_"
                        + Base64.getEncoder()
                                .encodeToString(UUID.randomUUID().toString().getBytes(UTF_8)),
                "--spring.ssl.bundle.pem.bank.truststore.certificate=file:"
                        + site.nginx().certificate(),
                client + "registration.bank.authorization-grant-type=client_credentials",
                client + "registration.bank.client-id=sluice",
                client + "registration.bank.client-secret=" + UUID.randomUUID(),
                client + "provider.bank.token-uri=" + site.nginx().url() + "token");
    }

    /** Returns the folder that has the jar. */
    private Path buildPlugin() {
        Path tools = Path.of(System.getProperty("java.home"), "bin");
        Path folder = site.folder();
        String classPath = "target/classes" + File.pathSeparator + System.getProperty("java.class.path");
        Programs.run(new ProcessBuilder(
                tools + "/javac", "-cp", classPath, "-d", folder.toString(), "src/bench/plugin/Echo.java"));
        Programs.run(new ProcessBuilder(
                tools + "/jar",
                "cf",
                folder + "/echo.jar",
                "-C",
                folder.toString(),
                "Echo.class",
                "-C",
                "src/bench/plugin",
                "META-INF"));
        return folder;
    }

    /** The setting by which the server trusts {@link #jwt}. */
    String jwtSetting() {
        Path file = site.folder().resolve("issuer.pem");
        Unchecked.run(
                () -> Files.writeString(file, pem("PUBLIC KEY", keys.getPublic().getEncoded())));
        return "--spring.security.oauth2.resourceserver.jwt.public-key-location=file:" + file;
    }

    String jwt() {
        String claims = "{\"sub\":\"bench\",\"scope\":\"locks\",\"exp\":%d}"
                .formatted(Instant.now().plus(Duration.ofDays(1)).getEpochSecond());
        String text = base64Url("{\"alg\":\"RS256\"}".getBytes(UTF_8)) + "." + base64Url(claims.getBytes(UTF_8));
        return Unchecked.get(() -> {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(keys.getPrivate());
            signature.update(text.getBytes(UTF_8));
            return text + "." + base64Url(signature.sign());
        });
    }

    private static String base64Url(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    private static String pem(String kind, byte[] key) {
        return "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
                .formatted(kind, Base64.getMimeEncoder().encodeToString(key));
    }
}
