package io.sluice.access;

import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import io.sluice.testing.Scratch;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One server with tokens and a JWT issuer, for all tests of access. */
final class Guarded {
    static final Issuer ISSUER = Scratch.closeAtExit(new Issuer());
    static final Backend ALLOWED = Scratch.closeAtExit(new Backend());
    static final String ALLOWED_TLS = ALLOWED.url().replace("http:", "https:");
    static final String BANK_KEY = "planted-bank-key-71c3";

    /** Each token's scopes. "team" may use only the pool "team" and keys under "team/". */
    static final Map<String, String> TOKENS = Map.of(
            "reader", "read",
            "locker", "locks",
            "batcher", "batches",
            "root", "admin",
            "team", "read,locks,batches");

    static final Server SERVER = Scratch.closeAtExit(new Server(new TestStore(StoreKind.SQLITE), settings()));

    private Guarded() {}

    static String secret(String token) {
        return token + "-5f0c9a1e7b3d2c84";
    }

    static Api as(String token) {
        return bearing(secret(token));
    }

    static Api bearing(String secret) {
        return SERVER.api().with("Authorization", "Bearer " + secret);
    }

    private static String[] settings() {
        List<String> settings = new ArrayList<>(List.of(
                ISSUER.setting(),
                "--sluice.tokens.team.pools=team",
                "--sluice.tokens.team.lock-prefixes=team/",
                "--sluice.allowed-targets=" + ALLOWED.url() + "," + ALLOWED_TLS,
                "--sluice.secrets.bank=" + BANK_KEY));
        TOKENS.forEach((name, scopes) -> {
            settings.add("--sluice.tokens.%s.secret=%s".formatted(name, secret(name)));
            settings.add("--sluice.tokens.%s.scopes=%s".formatted(name, scopes));
        });
        return settings.toArray(String[]::new);
    }
}
