package io.sluice.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.Api;
import io.sluice.testing.Programs;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FrontPageTest {
    /** Its own, since the example takes a lock that other tests' examples take too. */
    @AutoClose
    private static final Server server = new Server(new TestStore(StoreKind.SQLITE));

    private final Api api = server.api();

    @Test
    void curlGetsLinksAndExamplesThatWork() {
        String text = Programs.run(List.of(Programs.require("curl").toString(), "-s", api.base()));

        assertThat(text.lines().filter(line -> line.matches(" +\\w+ +http.*")))
                .hasSize(5)
                .allSatisfy(line -> {
                    String url = line.strip().split(" +", -1)[1];
                    assertThat(new Api(url, api.headers()).get("").status()).isIn(200, 302);
                });
        assertThat(text.lines().filter(line -> line.startsWith("  curl ")))
                .map(command -> Programs.run(List.of("sh", "-c", command + " -s")))
                .satisfiesExactly(
                        batch -> assertThat(batch).contains("\"succeeded\":6"),
                        grant -> assertThat(grant).contains("\"lease\""),
                        lock -> assertThat(lock).contains("\"owner\":\"me\""));
    }

    @Test
    void aBrowserGetsTheConsoleUnderAStrictPolicy() {
        Answer page = api.with("Accept", "text/html,*/*;q=0.8").get("/").expect(200);

        assertThat(page.header("Content-Type")).startsWith("text/html");
        assertThat(page.header("Content-Security-Policy"))
                .contains("default-src 'none'", "script-src 'self';", "require-trusted-types-for 'script'")
                .doesNotContain("unsafe");
    }

    @Test
    void scriptsOfAnOlderVersionAreNeverTakenFromACache() {
        Answer script = api.with("If-Modified-Since", "Fri, 01 Jan 2100 00:00:00 GMT")
                .get("/console/main.js")
                .expect(200);

        assertThat(script.header("Cache-Control")).isEqualTo("no-cache");
    }
}
