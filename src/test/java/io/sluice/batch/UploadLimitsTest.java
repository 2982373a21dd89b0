package io.sluice.batch;

import static io.sluice.batch.Batches.CSV;
import static io.sluice.batch.Batches.ECHO;
import static io.sluice.batch.Batches.NDJSON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import io.sluice.common.Problem;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UploadLimitsTest {
    private static final Server SERVER = Server.shared(StoreKind.SQLITE);
    private static final Batches REFUSED = Batches.inNewPool(SERVER.api(), ECHO).paused();

    @Test
    void aBodyDeclaredTooLargeIsRefusedBeforeItIsSent() throws IOException {
        try (Socket client = post(NDJSON, "Content-Length: " + (UploadBody.MAX_BYTES + 1))) {
            assertThat(answer(client)).startsWith("HTTP/1.1 413").contains("2 GiB");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            ignoreLeadingAndTrailingWhitespace = false,
            value = {
                "application/json|{\"items\":[\"|x|413|256 KiB",
                "application/json|{\"items\":[[|1,|413|256 KiB",
                "application/json|{\"items\":[|9|413|256 KiB",
                "application/json|{\"items\":|[|400|100 levels",
                "application/json|{\"name\":\"|x|413|256 KiB",
                "application/x-ndjson|{\"|x|413|256 KiB",
                "application/x-ndjson|1~|1~|413|10,000,000 items",
                "text/csv|a,b~1,\"|x~|413|256 KiB",
                "text/csv|a,b~1,|' '|413|256 KiB",
                "text/csv|a,b~1|,|400|16,384 cells",
                "text/csv|a|,b|400|has no end"
            })
    void anEndlessBodyIsRefusedAtItsFirstLimit(String type, String start, String repeated, int status, String limit)
            throws IOException {
        try (Socket client = post(type, "Transfer-Encoding: chunked")) {
            OutputStream out = client.getOutputStream();
            out.write(chunk(start));
            byte[] more = chunk(repeated.repeat(32 * 1024));
            while (client.getInputStream().available() == 0) {
                out.write(more);
            }
            assertThat(answer(client)).startsWith("HTTP/1.1 " + status).contains(limit);
        }
        assertThat(REFUSED.stored()).isEmpty();
    }

    @Test
    void aClientThatSendsEverythingFirstStillGetsTheRefusal() throws IOException {
        byte[] megabyte = "1,2,3\n".repeat(170_000).getBytes(UTF_8);
        try (Socket client = post(CSV, "Content-Length: " + (4 + 40 * megabyte.length))) {
            client.getOutputStream().write("a,b\n".getBytes(UTF_8));
            for (int i = 0; i < 40; i++) {
                client.getOutputStream().write(megabyte);
            }
            assertThat(answer(client)).startsWith("HTTP/1.1 400").contains("Line 2 ");
        }
    }

    @Test
    void aBodyThatBreaksOffStoresNothing() throws IOException {
        try (Socket client = post(CSV, "Content-Length: 100")) {
            client.getOutputStream().write("a,b\n1,2\n".getBytes(UTF_8));
            client.shutdownOutput();
            assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 400")
                    .contains("broke off");
        }
        assertThat(REFUSED.stored()).isEmpty();
    }

    @Test
    void largeUploadsTakePermitsWhileSmallOnesGoStraightIn() throws IOException {
        HeapPermits permits = UploadBody.permits(1, Duration.ZERO);
        try (UploadBody large = upload(100_000, permits)) {
            assertThat(large.readAllBytes()).hasSize(100_000);

            assertThat(upload(1_000, permits).readAllBytes()).hasSize(1_000);
            assertThatExceptionOfType(Problem.class)
                    .isThrownBy(upload(100_000, permits)::readAllBytes)
                    .extracting(Problem::code)
                    .isEqualTo("too-many-uploads");
        }
        assertThat(upload(100_000, permits).readAllBytes()).hasSize(100_000);
    }

    @Test
    void hundredsOfUploadsWaitForAPermitAndNoneIsRefused() {
        HeapPermits permits = UploadBody.permits(1, Duration.ofHours(1));
        AtomicInteger read = new AtomicInteger();
        permits.take(1);
        List<Thread> crowd = Stream.generate(() -> Thread.startVirtualThread(() -> {
                    permits.take(1);
                    read.incrementAndGet();
                    permits.giveBack(1);
                }))
                .limit(300)
                .toList();
        await().until(() -> crowd.stream().allMatch(thread -> thread.getState() != Thread.State.RUNNABLE));

        permits.giveBack(1);

        await().untilAtomic(read, count -> assertThat(count).isEqualTo(300));
    }

    @Test
    void anUploadThatStartsQuicklyAndThenTricklesLosesItsPermit() {
        InputStream trickle = new ByteArrayInputStream(new byte[500]) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                LockSupport.parkNanos(10_000_000);
                return super.read(into, offset, 1);
            }
        };
        InputStream body = new SequenceInputStream(new ByteArrayInputStream(new byte[1_000_000]), trickle);
        UploadBody upload = new UploadBody(body, -1, UploadBody.permits(1, Duration.ZERO), Duration.ofMillis(50));

        assertThatExceptionOfType(Problem.class)
                .isThrownBy(upload::readAllBytes)
                .extracting(Problem::code)
                .isEqualTo("request-timeout");
    }

    @Test
    void aBodyOfUnknownLengthEndsAtTheLimit() {
        InputStream endless = new InputStream() {
            @Override
            public int read() {
                return 0;
            }

            @Override
            public int read(byte[] into, int offset, int length) {
                return length;
            }
        };
        UploadBody upload = new UploadBody(endless, -1, UploadBody.permits(1, Duration.ZERO), Duration.ofHours(1));

        assertThatExceptionOfType(Problem.class)
                .isThrownBy(() -> upload.transferTo(OutputStream.nullOutputStream()))
                .withMessageContaining("2 GiB");
    }

    private static UploadBody upload(int bytes, HeapPermits permits) {
        return new UploadBody(new ByteArrayInputStream(new byte[bytes]), bytes, permits, Duration.ofHours(1));
    }

    private static Socket post(String type, String framing) throws IOException {
        Socket client = new Socket(InetAddress.getLoopbackAddress(), SERVER.port());
        client.setSoTimeout(120_000);
        String query = type.equals("application/json") ? "" : "?pool=" + REFUSED.pool();
        client.getOutputStream()
                .write("POST /batches%s HTTP/1.1\r\nHost: localhost\r\nContent-Type: %s\r\n%s\r\n\r\n"
                        .formatted(query, type, framing)
                        .getBytes(UTF_8));
        return client;
    }

    /** A tilde stands for a line end. */
    private static byte[] chunk(String text) {
        return (Integer.toHexString(text.length()) + "\r\n" + text.replace('~', '\n') + "\r\n").getBytes(UTF_8);
    }

    /** Reads up to the end of a problem. */
    private static String answer(Socket client) throws IOException {
        StringBuilder answer = new StringBuilder();
        for (int c = 0; c >= 0 && c != '}'; answer.append((char) c)) {
            c = client.getInputStream().read();
        }
        return answer.toString();
    }
}
