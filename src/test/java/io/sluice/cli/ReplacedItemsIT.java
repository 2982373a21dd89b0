package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Api;
import io.sluice.testing.Backend;
import io.sluice.testing.Backend.Response;
import io.sluice.testing.Cli;
import io.sluice.testing.Cli.Run;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class ReplacedItemsIT {
    private final Api api = Server.shared(StoreKind.SQLITE).api();
    private final String pool = "cli-" + UUID.randomUUID();
    private final Cli cli =
            new Cli(api.base()).with("POOL", pool).write("pay.csv", "Reference,Amount\nP-1,12.50\nP-2,7.00\n");

    @Test
    void aRetryOfItemsThatWereAllReplacedSaysSo() {
        try (Backend bank = new Backend()) {
            api.put("/pools/" + pool, """
                    {"limit": 1, "function": {"type": "http", "url": "%s/pay"}}""".formatted(bank.url())).expect(201);
            bank.behave(call -> call.index() == 1 ? Response.status(400) : Response.OK);
            Run first = cli.run("sluice run pay.csv --pool $POOL --json", 1);
            cli.with("BATCH", first.json().get("id").asString());
            cli.run("sluice export $BATCH --state failed | sluice run - --pool $POOL", 0);

            Run retry = cli.run("sluice retry $BATCH", 65);

            assertThat(retry.err()).contains("Every failed item was sent anew");
            assertThat(retry.out()).isEmpty();
            assertThat(cli.run("sluice export $BATCH --json", 0).out()).contains("\"replacedBy\":{");
            assertThat(bank.requests()).hasSize(3);
        }
    }
}
