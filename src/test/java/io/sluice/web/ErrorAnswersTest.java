package io.sluice.web;

import static io.sluice.testing.RawConnection.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.testing.Api;
import io.sluice.testing.RawConnection;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import jakarta.servlet.http.HttpServletResponse;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.web.HttpRequestHandler;
import org.springframework.web.servlet.handler.SimpleUrlHandlerMapping;

/** A request that failed is never answered 2xx, whatever it or its exception says. */
class ErrorAnswersTest {
    private final Server server = Server.shared(StoreKind.SQLITE);
    private final Api api = server.api();

    /** Spring takes an exception with these words for a client that has left. */
    @ParameterizedTest
    @ValueSource(strings = {"broken pipe", "Connection reset by peer"})
    void aRefusalThatQuotesTheRequestIsStillARefusal(String words) {
        String encoded = words.replace(" ", "%20");
        api.put("/pools/quoted", """
                {"limit": 1, "function": {"type": "http", "url": "http://127.0.0.1:%d/", "body": "{number:amount}"}}
                """.formatted(server.port()));

        assertThat(api.post("/batches", "{\"pool\": \"%s\", \"items\": [1]}".formatted(words))
                        .status())
                .isIn(400, 404);
        api.with("Content-Type", "text/csv")
                .post("/batches?pool=quoted", "name,amount\nAda," + words + "\n")
                .expectProblem(400, "invalid-request", words);
        api.post("/locks", "{\"keys\": [\"%1$s\", \"%1$s\"]}".formatted(words)).expectProblem(400, "invalid-request");
        api.post("/locks/quoted", "{\"%s\": 1}".formatted(words)).expectProblem(400, "invalid-request", words);
        api.get("/locks?limit=" + encoded).expectProblem(400, "invalid-request", words);
        api.get("/" + encoded).expectProblem(404, "not-found");
    }

    @Test
    void aMalformedHeaderIsNotCalledTooLargeForItsWords() {
        try (RawConnection connection = new RawConnection(server.port())) {
            connection
                    .send(request("GET", "/locks", "", "too large"))
                    .read()
                    .expectProblem(400, "invalid-request", "not valid HTTP");
        }
    }

    @Test
    void fieldsAreNotIgnoredBehindWhiteSpace() {
        api.post("/pools/default/resume", " ".repeat(200) + "{\"limit\": 1}")
                .expectProblem(400, "invalid-request", "takes no fields");
    }

    @Test
    void noCacheMayAnswerInSluicesPlace() {
        assertThat(api.get("/pools/default").expect(200).header("Cache-Control"))
                .isEqualTo("no-store");
    }

    @Test
    void aFaultThatLooksLikeALostClientIsStillAFault() {
        try (Server faulty = new Server(new TestStore(StoreKind.SQLITE), List.of(FaultyEndpoints.class))) {
            faulty.api().get("/fails/at-once").expectProblem(500, "internal-server-error");
            assertThatThrownBy(() -> faulty.api().get("/fails/half-way")).isInstanceOf(UncheckedIOException.class);
        }
    }

    /** They fail as reading a damaged file would. */
    static class FaultyEndpoints {
        @Bean
        SimpleUrlHandlerMapping faultyEndpoints() {
            HttpRequestHandler atOnce = (_, _) -> {
                throw new EOFException();
            };
            HttpRequestHandler halfWay = (_, response) -> failHalfWay(response);
            return new SimpleUrlHandlerMapping(Map.of("/fails/at-once", atOnce, "/fails/half-way", halfWay), 0);
        }

        private static void failHalfWay(HttpServletResponse response) throws IOException {
            response.getOutputStream().println("The first of two lines");
            response.flushBuffer();
            throw new EOFException();
        }
    }
}
