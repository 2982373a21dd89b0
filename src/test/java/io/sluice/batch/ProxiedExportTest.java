package io.sluice.batch;

import static io.sluice.batch.Batches.CSV;
import static io.sluice.batch.Batches.ECHO;
import static io.sluice.batch.Batches.NDJSON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.sluice.testing.Answer;
import io.sluice.testing.NginxProxy;
import io.sluice.testing.RawConnection;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Exports over HTTP/1.0, which nginx speaks by default, and in which a closed connection can pass for a body's end. */
@ParameterizedClass
@EnumSource(StoreKind.class)
class ProxiedExportTest {
    private final Server server;
    private final Batches idle;

    ProxiedExportTest(StoreKind kind) {
        server = Server.shared(kind);
        idle = Batches.inNewPool(server.api(), ECHO).paused();
    }

    @Test
    void anExportIsTheSameOverBothVersions() {
        String items = upload("{\"name\":\"Zoë\"}\n".repeat(2_500)) + "/items";

        for (String type : List.of(CSV, NDJSON)) {
            try (RawConnection connection = new RawConnection(server.port())) {
                Answer export = connection
                        .send("GET %s HTTP/1.0\r\nAccept: %s\r\n\r\n".formatted(items, type))
                        .read()
                        .expect(200);

                assertThat(export.body()).isEqualTo(idle.export(items, type));
                assertThat(export.header("Content-Type")).startsWith(type);
                assertThat(export.header("Content-Disposition")).startsWith("attachment");
                assertThat(connection.ends()).isTrue();
            }
        }
    }

    @Test
    void aBatchThatIsDeletedDuringItsExportStillComesWhole() throws Exception {
        // More than the sockets on the way can hold.
        String batch = upload(('"' + "x".repeat(250_000) + "\"\n").repeat(120));

        try (NginxProxy proxy = new NginxProxy(server.port());
                HttpClient client = HttpClient.newHttpClient();
                InputStream export = open(client, proxy, batch)) {
            server.api().post(batch + "/cancel").expect(200);
            server.api().delete(batch).expect(204);

            assertThat(new String(export.readAllBytes(), UTF_8).lines().count()).isEqualTo(120);
        }
    }

    @Test
    void aConnectionThatClosesHalfWayIsAnErrorBehindTheProxy() throws Exception {
        String batch = upload("{\"name\":\"Ada\"}\n".repeat(2_500));

        try (ServerSocket link = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                NginxProxy proxy = new NginxProxy(link.getLocalPort());
                HttpClient client = HttpClient.newHttpClient()) {
            Thread.startVirtualThread(() -> relayOnly(100_000, link));
            try (InputStream export = open(client, proxy, batch)) {
                assertThatIOException().isThrownBy(export::readAllBytes);
            }
        }
    }

    /** The close is an orderly one, as when Sluice is killed. */
    private void relayOnly(int bytes, ServerSocket link) {
        try (Socket proxy = link.accept();
                Socket sluice = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            byte[] request = new byte[4_096];
            sluice.getOutputStream().write(request, 0, proxy.getInputStream().read(request));
            proxy.getOutputStream().write(sluice.getInputStream().readNBytes(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String upload(String ndjson) {
        return idle.upload(NDJSON, "", ndjson).expect(202).header("Location");
    }

    private static InputStream open(HttpClient client, NginxProxy proxy, String batch) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(proxy.api().base() + batch + "/items"))
                .version(HttpClient.Version.HTTP_1_1)
                .header("Accept", NDJSON)
                .build();
        HttpResponse<InputStream> response = client.send(request, BodyHandlers.ofInputStream());
        assertThat(response.statusCode()).isEqualTo(200);
        return response.body();
    }
}
