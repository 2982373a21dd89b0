package io.sluice.lock;

import static io.sluice.lock.TestLock.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Forcing or renewing one key reaches the others of its lease, so the token must be good for them all. */
@ExtendWith(OutputCaptureExtension.class)
class LimitedTokenLocksTest {
    private static final String ROOT = "root-5f0c9a1e7b3d2c84";
    private static final String PAYROLL = "payroll-5f0c9a1e7b3d2c84";

    @ParameterizedTest
    @EnumSource(StoreKind.class)
    void aTokenReachesNoKeyOutsideItsPrefixesAndTheAuditNamesEveryKey(StoreKind kind, CapturedOutput log) {
        try (Server server = new Server(
                new TestStore(kind),
                "--logging.level.io.sluice.audit=info",
                "--sluice.tokens.root.secret=" + ROOT,
                "--sluice.tokens.root.scopes=admin",
                "--sluice.tokens.payroll.secret=" + PAYROLL,
                "--sluice.tokens.payroll.scopes=admin",
                "--sluice.tokens.payroll.lock-prefixes=payroll/")) {
            Api root = server.api().with("Authorization", "Bearer " + ROOT);
            Api payroll = server.api().with("Authorization", "Bearer " + PAYROLL);
            Answer mixed = take(root, "'payroll/run', 'ledger/main'");
            Answer own = take(root, "'payroll/a', 'payroll/b'");

            Answer forced = payroll.delete("/locks/payroll/run?force=true").expectProblem(403, "forbidden");
            payroll.with("Lease-Id", mixed.text("/lease"))
                    .patch("/locks/payroll/run", json("{'ttl': '24h'}"))
                    .expectProblem(403, "forbidden");
            Answer several = payroll.post("/lock-operations", json("""
                    {'operations': [{'action': 'acquire', 'key': 'ledger/other'},
                                    {'action': 'release', 'key': 'ledger/main', 'lease': '%1$s'},
                                    {'action': 'renew', 'key': 'payroll/run', 'lease': '%1$s', 'ttl': '24h'},
                                    {'action': 'renew', 'key': 'payroll/a', 'lease': '%2$s'}]}""", mixed.text("/lease"), own.text("/lease")));
            assertThat(several.json().get("results"))
                    .map(result -> result.get("status").asInt())
                    .containsExactly(403, 403, 403, 200);
            payroll.get("/locks/ledger/main?wait=1m&fence=0").expectProblem(403, "forbidden");
            payroll.delete("/locks/payroll/a?force=true&fence=1").expect(204);
            payroll.delete("/locks/payroll/a?force=true").expect(204);

            assertThat(forced.body()).doesNotContain("ledger");
            Answer held = root.get("/locks");
            assertThat(held.json().findValuesAsString("key")).containsExactly("ledger/main", "payroll/run");
            assertThat(held.json().findValuesAsString("expiresAt")).containsOnly(mixed.text("/expiresAt"));
            await().untilAsserted(() -> assertThat(log.getAll())
                    .contains(
                            "fence=1 answered 204 [A forced release, ended nothing]",
                            "ended fence %d of cron on [payroll/a, payroll/b]".formatted(own.number("/fence"))));
        }
    }

    private static Answer take(Api api, String keys) {
        return api.post("/locks", json("{'keys': [" + keys + "], 'owner': 'cron', 'ttl': '1h'}"))
                .expect(201);
    }
}
