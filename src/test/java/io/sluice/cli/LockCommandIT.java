package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.testing.Api;
import io.sluice.testing.Cli;
import io.sluice.testing.Cli.Run;
import io.sluice.testing.Scratch;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** {@code sluice lock} as flock's stand-in. The faults package has what it does when things go wrong. */
@EnabledOnOs(OS.LINUX)
@Execution(ExecutionMode.CONCURRENT)
class LockCommandIT {
    private final Api api = Server.shared(StoreKind.SQLITE).api();
    private final String key = "cli/" + UUID.randomUUID();
    private final String lock = "/locks/" + key;
    private final Cli cli = new Cli(api.base()).with("KEY", key);

    @Test
    void theCommandHasStdinTheFenceItsEnvironmentAndItsStatus() {
        Run run = cli.with("odd.name", "kept").start("""
                sluice lock --owner me $KEY -- bash -c 'echo "$SLUICE_FENCE $*"; printenv odd.name; read -r a; exit "$a"' \
                  name --help @file '' "it's \\\\" '$HOME *'""");

        run.awaitText("kept");
        assertThat(api.get(lock).text("/holders/0/owner")).isEqualTo("me");
        assertThat(run.out())
                .isEqualTo(api.get(lock).text("/holders/0/fence") + " --help @file  it's \\ $HOME *\nkept\n");
        assertThat(run.type("42\n").expect(42).err()).isEmpty();
        api.get(lock).expect(404);
    }

    @Test
    void aCommandThatCannotRunOrIsKilledHasTheStatusThatAShellGives() {
        assertThat(cli.run("sluice lock $KEY no-such-program -n", 127).err()).contains("no-such-program");
        cli.write("plain", "").run("sluice lock $KEY ./plain", 126);
        cli.run("sluice lock $KEY -c 'kill -9 $$'", 137);
        api.get(lock).expect(404);
    }

    @Test
    void itWaitsForEverUnlessToldNotTo() {
        String lease = api.post(lock, "{\"ttl\": \"1h\", \"owner\": \"rival\\u202e\"}")
                .expect(201)
                .text("/lease");

        assertThat(cli.run("sluice lock -n $KEY touch ran", 75).err()).contains("rival\\u202e");
        cli.run("sluice lock -x -w 0.1 -E 1 $KEY touch ran", 1);
        Run impatient = cli.start("exec sluice lock $KEY touch ran");
        Run patient = cli.start("sluice lock $KEY -- echo mine");
        await().until(() -> api.get(lock).number("/waiting") == 2);
        impatient.signal("INT").expect(130);
        api.with("Lease-Id", lease).delete(lock).expect(204);

        assertThat(patient.expect(0).out()).isEqualTo("mine\n");
        assertThat(cli.file("ran")).doesNotExist();
    }

    @Test
    void holdersShareUpToTheirNumberAndHoldAtLeastAsLongAsTheyAsk() {
        api.post(lock, "{\"ttl\": \"1h\", \"mode\": \"shared\"}").expect(201);

        cli.run("sluice lock -sn --hold-at-least 1h $KEY true", 0);
        cli.run("sluice lock -n --max-holders 2 $KEY true", 75);
    }

    @Test
    void whatTheCommandLeavesBehindKeepsTheLockUnlessItIsClosed() {
        cli.write("daemon", "(env -i setsid sh -c 'until [ -e stop ]; do sleep 0.05; done' >/dev/null 2>&1 &); exit 3");

        cli.run("sluice lock -o $KEY sh daemon", 3);
        api.get(lock).expect(404);
        Run run = cli.start("sluice lock $KEY sh daemon").awaitText("The command has ended");
        api.get(lock).expect(200);
        cli.write("stop", "");

        run.expect(3);
        api.get(lock).expect(404);
    }

    @Test
    void anInteractiveCommandHasItsTerminalAndGetsCtrlCOnce() {
        cli.write("ask", """
                trap 'echo INT >>signals; echo interrupted' INT
                trap 'echo USR1 >>signals; exit 7' USR1
                [ -t 0 ] && [ -t 1 ] && echo "name? $PPID"
                read -r name </dev/tty
                echo "hello $name"
                while :; do sleep 0.05; done
                """);
        Run run = cli.startOnTerminal("sluice lock $KEY -- sh ask").awaitText("name?");
        String wrapper = run.out().replaceAll("\\D", "");

        run.type("Ada\n").awaitText("hello Ada").type("\003").awaitText("interrupted");
        // Signals are passed on in order, so a second INT would come before this.
        cli.run("sleep 0.3; kill -USR1 " + wrapper, 0);

        run.expect(7);
        assertThat(cli.read("signals")).isEqualTo("INT\nUSR1\n");
    }

    @Test
    void holdingCtrlCDownDoesNotEndACommandThatIgnoresIt() {
        cli.write("job", "trap '' INT; echo started; until [ -e stop ]; do sleep 0.05; done; exit 7");
        Run run = cli.start("exec sluice lock $KEY sh job").awaitText("started");

        // Some of these hit the wrapper's helpers as they start.
        cli.run("for i in {1..100}; do kill -INT -- -" + run.process().pid() + "; sleep 0.02; done; touch stop", 0);

        run.expect(7);
    }

    @Test
    void aSignalForTheWrapperAloneReachesTheCommandAndEndsWhatItLeaves() {
        cli.write("job", "trap 'exit 9' INT; sleep 600 & echo started; wait");

        cli.start("exec sluice lock $KEY sh job")
                .awaitText("started")
                .signal("INT")
                .expect(9);

        api.get(lock).expect(404);
    }

    @Test
    void keysAndArgumentsKeepTheirBytesInTheCLocale() {
        api.post(lock + "/%C3%A4", "{\"ttl\": \"1h\"}").expect(201);
        String java = "$JAVA_HOME/bin/java -jar " + Cli.JAR;

        assertThat(cli.run(java + " lock -n $KEY/ä true", 75).err()).contains("/ä");
        assertThat(cli.run(java + " lock -n $KEY/ö printf %s 😀 $'\\xff' | od -An -tx1", 0)
                        .out())
                .isEqualToIgnoringWhitespace("f0 9f 98 80 ff");
        assertThat(cli.run("sluice lock $KEY/$'\\xe4' true", 64).err()).contains("not UTF-8");
    }

    @Test
    void mistakesAreToldInTheWordsOfTheOptions() {
        assertThat(cli.run("sluice lock $KEY", 64).err()).contains("command");
        assertThat(cli.run("sluice lock --max-holders 5000 $KEY true", 64).err())
                .contains("--max-holders");
        assertThat(cli.with("SLUICE_URL", "http://127.0.0.1:" + Scratch.freePort())
                        .run("sluice lock -n $KEY touch ran", 69)
                        .err())
                .contains("SLUICE_URL");
        assertThat(cli.file("ran")).doesNotExist();
    }
}
