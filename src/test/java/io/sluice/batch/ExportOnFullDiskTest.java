package io.sluice.batch;

import static io.sluice.batch.Batches.CSV;
import static io.sluice.batch.Batches.ECHO;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.RawConnection;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import org.junit.jupiter.api.Test;

class ExportOnFullDiskTest {
    @Test
    void onlyAnExportOverTheOlderProtocolNeedsRoom() {
        TestStore store = new TestStore(StoreKind.SQLITE);
        String items;
        try (Server roomy = new Server(store)) {
            items = Batches.inNewPool(roomy.api(), ECHO).run("\"items\":[1]") + "/items";
        }
        try (Server full = new Server(store, "--sluice.min-free-disk=1000TB");
                RawConnection connection = new RawConnection(full.port())) {
            Answer refusal = connection
                    .send("GET %s HTTP/1.0\r\nAccept: text/csv\r\n\r\n".formatted(items))
                    .read()
                    .expectProblem(503, "disk-low", "HTTP/1.1");

            assertThat(refusal.header("Content-Disposition")).isNull();
            assertThat(full.api().with("Accept", CSV).get(items).expect(200).body())
                    .hasLineCount(2);
        }
    }
}
