package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import io.sluice.testing.Cli;
import io.sluice.testing.ManualProject;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Runs the manual's crontab line as cron would, on made-up dates. */
class NightlyBatchIT {
    private static final String POOL = "crontab-bank";

    private final Api api = Server.shared(StoreKind.SQLITE).api();
    private final Cli cli = new Cli(api.base());

    @Test
    void aFileIsPaidOnceEvenIfItOutlastsItsBatch() throws IOException {
        try (Backend bank = new Backend()) {
            api.put("/pools/" + POOL, """
                    {"limit": 1, "function": {"type": "http", "url": "%s"}}""".formatted(bank.url())).expect(201);
            cli.write(".sluice-token", "").write("payouts-2030-01-31.csv", "Reference,Amount\nP-1,12.50\n");

            cli.run(cronJobOn("2030-01-31"), 0);
            cli.run(cronJobOn("2030-01-31"), 0);
            // Retention deletes the batch in the same way, and Sluice then forgets both the file and the key.
            String batch = api.get("/batches?pool=" + POOL).text("/batches/0/id");
            api.delete("/batches/" + batch).expect(204);
            cli.run(cronJobOn("2030-02-08"), 64);

            assertThat(bank.requests()).hasSize(1);
        }
    }

    private static String cronJobOn(String date) throws IOException {
        String crontab = new ManualProject(Path.of("docs/command-line.md")).block("crontab");
        String command = crontab.lines().toList().getLast().split(" ", 6)[5];
        assertThat(command).as("cron ends a command at a bare %%").doesNotContainPattern("(?<!\\\\)%");
        String local = command.replace("\\%", "%")
                .replace("/usr/local/bin/", "")
                .replace("/srv/", "")
                .replace("--pool bank", "--pool " + POOL);
        return "HOME=$PWD; date() { [ \"$1\" = +%F ] && echo " + date + "; }; " + local;
    }
}
