package io.sluice.pool;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.JarServer;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.util.List;
import org.junit.jupiter.api.Test;

class MillionItemsIT {
    @Test
    void aMillionItemsRunToTheEndInASmallHeap() {
        List<String> java = List.of(JarServer.JAVA, "-Xmx256m", "-XX:+ExitOnOutOfMemoryError");
        try (JarServer server = new JarServer(
                        java, new TestStore(StoreKind.SQLITE), "--logging.level.io.sluice.function=warn")
                .launch()
                .awaitReady()) {
            Answer batch = server.api().post("/batches?wait=5m", """
                    {"concurrency": 256, "function": {"type": "sleep", "duration": "0s"}, "items": %s}\
                    """.formatted(TestPool.numbers(1_000_000)));

            assertThat(batch.expect(200).number("/counts/succeeded")).isEqualTo(1_000_000);
            assertThat(server.api()
                            .get(batch.header("Location") + "/items?after=999998")
                            .number("/items/0/output"))
                    .isEqualTo(999_999);
        }
    }
}
