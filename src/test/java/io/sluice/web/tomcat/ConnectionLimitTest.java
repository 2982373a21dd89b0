package io.sluice.web.tomcat;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionLimitTest {
    @ParameterizedTest
    @CsvSource({
        "16384, false, 256, 16384, 12288",
        "16384, true, 256, 1365, 1024",
        "16384, true, 4096, 16384, 12288",
        "-1, true, 256, 1365, 1024"
    })
    void onlyTlsIsLimitedByTheHeap(int configured, boolean tls, long heapMegabytes, int all, int parked) {
        ConnectionLimit limit = new ConnectionLimit(configured, tls, heapMegabytes << 20);

        assertThat(limit.all()).isEqualTo(all);
        assertThat(limit.parked()).isEqualTo(parked);
    }
}
