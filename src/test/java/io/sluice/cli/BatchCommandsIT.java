package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Request;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Cli;
import io.sluice.testing.Cli.Run;
import io.sluice.testing.Scratch;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@EnabledOnOs(OS.LINUX)
@Execution(ExecutionMode.CONCURRENT)
class BatchCommandsIT {
    private static final String PAYOUTS = "Reference,Amount\nP-1,12.50\nP-2,7.00\nP-3,1.00\n";

    private final Api api = Server.shared(StoreKind.SQLITE).api();
    private final String pool = "cli-" + UUID.randomUUID();
    private final Backend bank = new Backend();
    private final CountDownLatch bankOpens = new CountDownLatch(1);
    private final Cli cli = new Cli(api.base()).with("POOL", pool).write("pay.csv", PAYOUTS);

    @AfterEach
    void closeBank() {
        bankOpens.countDown();
        bank.close();
    }

    @Test
    void aFileIsCheckedThenSentOnceAndTomorrowsTwinIsRefused() {
        putPool(api);
        cli.run("mkdir größe; cp pay.csv größe/März.csv", 0);

        assertThat(cli.run("cd größe; sluice run März.csv --pool $POOL --dry-run", 0)
                        .out())
                .contains("3 items", "20.50", "/pay/P-1");
        assertThat(bank.requests()).isEmpty();
        Run first = cli.run("sluice run - --pool $POOL --name März --priority -3 --json <pay.csv", 0);
        Run second = cli.run("sluice run pay.csv --pool $POOL --json", 65);

        assertThat(first.json().at("/counts/succeeded").asInt()).isEqualTo(3);
        assertThat(first.json().get("name").asString()).isEqualTo("März");
        assertThat(first.json().get("priority").asInt()).isEqualTo(-3);
        assertThat(second.json().get("code").asString()).isEqualTo("duplicate-batch");
        assertThat(second.err()).contains(first.json().get("id").asString(), "--allow-duplicate");
        assertPaidOnce();
    }

    @Test
    void ctrlCDetachesAndTheSameCommandComesBackUnlessTheFileIsNew() {
        putPool(api);
        holdCalls();
        cli.run("touch -d '1 minute ago' pay.csv; cp pay.csv tomorrow.csv; touch -d tomorrow tomorrow.csv", 0);

        Run first = cli.startOnTerminal("sluice run pay.csv --pool $POOL").awaitText("waiting for slots");
        first.type("\003").expect(130);
        Run again = cli.start("sluice run pay.csv --pool $POOL").awaitText("already");
        cli.run("sluice run tomorrow.csv --pool $POOL", 65);
        bankOpens.countDown();

        assertThat(first.out()).contains("\r\033[K[", "0/3", "sluice status " + batch() + " --wait");
        assertThat(again.expect(0).out()).contains("3 succeeded");
        assertThat(again.err()).doesNotContain("\033", "\r");
        assertPaidOnce();
    }

    @Test
    void aKeyMakesARepeatTheSameBatchEvenAfterItsEnd() {
        putPool(api);
        String line = "sluice run pay.csv --pool $POOL --idempotency-key $POOL";

        cli.run(line, 0);
        assertThat(cli.run(line, 0).out()).contains(batch());
        assertThat(cli.run(line + " --name other", 65).err()).contains("--idempotency-key");

        assertPaidOnce();
    }

    @Test
    void troubleIsSummedUpAndMended() {
        putPool(api);
        bank.behave(call -> switch (call.index()) {
            case 1 -> new Response(400, Map.of(), "no\033[2J\u009b".getBytes(StandardCharsets.UTF_8));
            case 2 -> Response.status(500);
            default -> Response.OK;
        });

        Run run = cli.run("sluice run pay.csv --pool $POOL", 2);
        cli.with("BATCH", batch());
        assertThat(run.out())
                .contains("1 succeeded, 1 failed, 1 unknown", "sluice resolve " + batch(), "sluice retry " + batch());
        assertThat(cli.run("sluice find P-2 --batch $BATCH", 0).out())
                .contains("failed", "[2J")
                .doesNotContain("\033", "\u009b");
        cli.run(
                "sluice export $BATCH --state failed -o übrig.csv && grep -q ^P-2 übrig.csv && ! grep -q P-1 übrig.csv",
                0);
        assertThat(cli.run("sluice retry $BATCH 1 2", 65).err()).contains("is failed, so none was queued");
        assertThat(cli.run("sluice retry $BATCH 1 --expect failed:2", 65).err()).contains("Item 1 has changed");
        cli.run("sluice resolve $BATCH 2 --state failed --retry --expect unknown:2", 65);
        cli.run("sluice retry $BATCH --expect failed:1", 64);
        cli.run("sluice resolve $BATCH 2 --state succeeded --note 'On the statement' --expect unknown:1", 0);
        assertThat(cli.run("sluice retry $BATCH --expect-revision 0", 65).err()).contains("resolved meanwhile");
        cli.run("sluice status $BATCH --wait", 1);
        bank.behave(_ -> Response.OK);
        cli.run("sluice retry $BATCH --wait", 0);

        assertThat(bank.requests()).extracting(Request::index).containsExactly(0, 1, 2, 1);
    }

    @Test
    void batchesAndPoolsArePausedResumedAndCancelled() {
        putPool(api);

        cli.run("sluice pause --pool $POOL", 0);
        cli.with(
                "BATCH",
                cli.run("sluice run pay.csv --pool $POOL --detach", 0).out().strip());
        assertThat(cli.run("sluice pools $POOL", 0).out()).contains(pool, "paused");
        cli.run("sluice cancel $BATCH 0 2 && sluice pause $BATCH && sluice resume --pool $POOL", 0);
        assertThat(cli.run("sluice status $BATCH --wait", 2).out()).contains("sluice resume " + batch());
        cli.run("sluice resume $BATCH && sluice status $BATCH --wait", 1);

        assertThat(cli.run("sluice status --pool $POOL --json", 0)
                        .json()
                        .at("/batches/0/counts/cancelled")
                        .asInt())
                .isEqualTo(2);
        assertThat(bank.requests()).extracting(Request::index).containsExactly(1);
    }

    @Test
    void aPoolShowsWhatItsReserveAndWindowsLeaveToBatches() {
        api.put("/pools/" + pool, """
                {"limit": 10, "reserve": 4, "maxPermits": 3, "zone": "UTC", "windows": [
                  {"from": "00:00", "to": "24:00", "limit": 0},
                  {"days": ["mon", "tue"], "from": "05:00", "to": "22:00", "limit": 2, "rate": "1/s"}]}
                """).expect(201);

        assertThat(cli.run("sluice pools $POOL", 0).out()).endsWith("""
                Batches may use 0 of 10 slots. The reserve is 4, and at most 3 permits can be held.
                Window in UTC: daily from 00:00 to 24:00, closed
                Window in UTC: mon, tue from 05:00 to 22:00, limit 2, rate 1/s
                """);
    }

    @Test
    void aReaderThatHasStoppedIsNoErrorButAFullDiskIs() {
        Run cutShort = cli.run("exec > >(true); wait $!; sluice pools", 141);
        Run full = cli.run("sluice pools >/dev/full", 74);

        assertThat(cutShort.err()).isEmpty();
        assertThat(full.err()).contains("Cannot write to stdout");
    }

    @Test
    void refusalsNameOptions() {
        putPool(api);
        cli.write("total.csv", PAYOUTS + "Total,20.50\n");

        assertThat(cli.run("sluice run total.csv --pool $POOL", 65).err())
                .contains("--totals-row", "--as-is")
                .doesNotContain("?", "=true");
        cli.run("sluice run total.csv --pool $POOL --totals-row --dry-run", 0);
        assertThat(cli.run("sluice run pay.csv --pool $POOL --start-at tomorrow", 65)
                        .err())
                .contains("--start-at must be a time");
        assertThat(cli.run("sluice run missing.csv --pool $POOL", 64).err()).contains("missing.csv");
        assertThat(bank.requests()).isEmpty();
    }

    @Test
    void aRunOutlastsARestartOfTheServerAndNeedsItsToken() {
        TestStore store = new TestStore(StoreKind.SQLITE);
        String secret = UUID.randomUUID().toString();
        int port = Scratch.freePort();
        String[] settings = {
            "--server.port=" + port, "--sluice.tokens.ops.secret=" + secret, "--sluice.tokens.ops.scopes=admin"
        };
        Api own = new Api(port).with("Authorization", "Bearer " + secret);
        cli.with("SLUICE_URL", own.base());
        Run run;
        Run impatient;
        try (var _ = new Server(store, settings)) {
            putPool(own);
            own.post("/pools/" + pool + "/pause").expect(200);
            assertThat(cli.run("sluice run pay.csv --pool $POOL", 77).err()).contains("SLUICE_TOKEN");
            String line = "sluice run pay.csv --pool $POOL --idempotency-key tonight";
            run = cli.with("SLUICE_TOKEN", secret).start(line).awaitText("paused");
            impatient = cli.start(line + " --give-up-after 0").awaitText("paused");
        }
        assertThat(impatient.expect(69).err()).contains("--wait");

        try (var _ = new Server(store, settings)) {
            own.post("/pools/" + pool + "/resume").expect(200);

            assertThat(run.expect(0).out()).contains("3 succeeded");
            assertPaidOnce();
        }
    }

    @Test
    void anExportThatIsCutLeavesNothing() throws IOException {
        try (ServerSocket cutting = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
            Thread.startVirtualThread(() -> answerByHalves(cutting));
            cli.with("SLUICE_URL", "http://127.0.0.1:" + cutting.getLocalPort());

            Run toStdout = cli.start("sluice export b1");
            cli.run("sluice export b1 -o pay.csv", 69);

            assertThat(toStdout.expect(69).out()).isEmpty();
            assertThat(cli.read("pay.csv")).isEqualTo(PAYOUTS);
            assertThat(cli.run("ls -A", 0).out()).isEqualTo("pay.csv\n");
        }
    }

    @Test
    void anUploadWithNoAnswerNamesTheKeyThatMakesARepeatSafe() throws IOException {
        try (ServerSocket cutting = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
            Thread.startVirtualThread(() -> answerByHalves(cutting));
            cli.with("SLUICE_URL", "http://127.0.0.1:" + cutting.getLocalPort());

            assertThat(cli.run("sluice run pay.csv --pool $POOL --give-up-after 0", 69)
                            .err())
                    .contains("may or may not")
                    .containsPattern("--idempotency-key [0-9a-f-]{36}");
        }
    }

    @Test
    void bashCompletesCommandsAndOptions() {
        Run run = cli.run("""
                source <(sluice completion)
                COMP_WORDS=(sluice run --lock-k) COMP_CWORD=2 COMP_LINE='sluice run --lock-k'
                _complete_sluice
                echo "${COMPREPLY[@]}"
                """, 0);

        assertThat(run.out()).isEqualTo("--lock-key\n");
    }

    private static void answerByHalves(ServerSocket listener) {
        while (!listener.isClosed()) {
            try (Socket client = listener.accept()) {
                assertThat(client.getInputStream().read(new byte[8_192])).isPositive();
                client.getOutputStream()
                        .write("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\na,b\n\r\n"
                                .getBytes(StandardCharsets.US_ASCII));
            } catch (IOException closed) {
                // The test is over.
            }
        }
    }

    private void putPool(Api server) {
        server.put("/pools/" + pool, """
                {"limit": 1, "function": {"type": "http", "url": "%s/pay/{Reference}", "body": {"sum": "{number:Amount}"}}}\
                """.formatted(bank.url())).expect(201);
    }

    private void holdCalls() {
        bank.behave(_ -> {
            bankOpens.await();
            return Response.OK;
        });
    }

    private String batch() {
        return api.get("/batches?pool=" + pool).text("/batches/0/id");
    }

    private void assertPaidOnce() {
        assertThat(bank.requests()).extracting(Request::target).containsExactly("/pay/P-1", "/pay/P-2", "/pay/P-3");
    }
}
