package io.sluice.access;

import static io.sluice.access.Guarded.SERVER;
import static io.sluice.access.Guarded.as;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.function.support.RouterFunctionMapping;
import org.springframework.web.servlet.handler.AbstractUrlHandlerMapping;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/** Walks every endpoint with every scope. A new endpoint fails here until it is added to the table. */
class EveryEndpointTest {
    private static final String ANYONE = "anyone";

    /** Who gets in besides "root", the admin. A {@code *} stands for a path variable. */
    private static final Map<String, String> EXPECTED = table("""
            GET    /locks                       reader locker
            GET    /locks/*                     reader locker
            POST   /locks                       locker
            POST   /locks/*                     locker
            PATCH  /locks                       locker
            PATCH  /locks/*                     locker
            DELETE /locks                       locker
            DELETE /locks/*                     locker
            DELETE /locks/*?force=true
            POST   /lock-operations             locker
            PATCH  /lock-operations             locker

            GET    /pools                       reader batcher
            GET    /pools/*                     reader batcher
            PUT    /pools/*
            PATCH  /pools/*
            DELETE /pools/*
            POST   /pools/*/pause
            POST   /pools/*/resume
            POST   /pools/*/preview
            GET    /pools/*/awaited-locks       reader batcher
            GET    /pools/*/permits             reader batcher
            POST   /pools/*/permits             batcher
            PATCH  /pools/*/permits             batcher
            DELETE /pools/*/permits             batcher

            GET    /batches                     reader batcher
            GET    /batches/*                   reader batcher
            GET    /batches/*/items             reader batcher
            GET    /batches/*/items/*           reader batcher
            GET    /batches/*/items.csv         reader batcher
            GET    /items                       reader batcher
            POST   /batches                     batcher
            POST   /batches/csv                 batcher
            POST   /batches/xlsx                batcher
            POST   /batches/*/pause             batcher
            POST   /batches/*/resume            batcher
            POST   /batches/*/cancel            batcher
            POST   /batches/*/retry             batcher
            POST   /batches/*/resolve           batcher
            PATCH  /batches/*                   batcher
            DELETE /batches/*                   batcher

            GET    /actuator                    reader
            GET    /actuator/info               reader
            GET    /actuator/metrics            reader
            GET    /actuator/metrics/*          reader
            GET    /actuator/prometheus         reader
            GET    /actuator/health             anyone
            GET    /actuator/health/*           anyone

            GET    /                            anyone
            GET    /console/*                   anyone
            GET    /swagger-ui.html             anyone
            GET    /swagger-ui/*                anyone
            GET    /v3/api-docs                 anyone
            GET    /v3/api-docs.yaml            anyone
            GET    /v3/api-docs/swagger-config  anyone

            GET    /*
            GET    /webjars/*
            """);

    static Set<String> endpoints() {
        return EXPECTED.keySet();
    }

    @Test
    void everyMappedEndpointIsInTheTable() {
        Set<String> mapped = new TreeSet<>();
        SERVER.bean(DispatcherServlet.class).getHandlerMappings().stream()
                .flatMap(EveryEndpointTest::endpointsOf)
                .map(endpoint -> endpoint.replaceAll("\\{.*?}|\\*\\*", "*"))
                .map(endpoint -> endpoint.replaceAll("^(GET /(swagger-ui|webjars))\\*?/.*", "$1/*"))
                .forEach(mapped::add);
        assertThat(mapped).contains("POST /locks/*", "GET /actuator/prometheus").isSubsetOf(endpoints());
    }

    @ParameterizedTest
    @MethodSource("endpoints")
    void onlyTheRightScopesGetIn(String endpoint) {
        List<String> admitted = List.of(("root " + EXPECTED.get(endpoint)).split(" "));
        String path = endpoint.split(" ", 2)[1].replace("*", "walked");
        String method = endpoint.split(" ", 2)[0];
        for (String verb : method.equals("GET") ? List.of("GET", "HEAD") : List.of(method)) {
            assertAdmitted(SERVER.api().send(verb, path, ""), admitted.contains(ANYONE), 401, "no token");
            for (String token : List.of("reader", "locker", "batcher", "root")) {
                boolean expected = admitted.contains(ANYONE) || admitted.contains(token);
                assertAdmitted(as(token).send(verb, path, ""), expected, 403, token);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("endpoints")
    void aReaderCanUseNoOtherMethod(String endpoint) {
        String path = endpoint.split(" ", 2)[1].replace("*", "walked");
        for (String method : List.of("POST", "PUT", "PATCH", "DELETE", "OPTIONS", "PURGE")) {
            as("reader")
                    .with("X-HTTP-Method-Override", "GET")
                    .send(method, path, "")
                    .expect(403);
        }
    }

    private static void assertAdmitted(Answer answer, boolean expected, int refusal, String who) {
        if (expected) {
            assertThat(answer.status()).as("%s got %s", who, answer.body()).isNotIn(401, 403);
        } else {
            assertThat(answer.status()).as("%s got %s", who, answer.body()).isEqualTo(refusal);
        }
    }

    private static Stream<String> endpointsOf(HandlerMapping mapping) {
        return switch (mapping) {
            case RequestMappingInfoHandlerMapping methods ->
                methods.getHandlerMethods().keySet().stream().flatMap(info -> {
                    Set<RequestMethod> verbs = info.getMethodsCondition().getMethods();
                    return (verbs.isEmpty() ? Set.of(RequestMethod.GET) : verbs)
                            .stream()
                                    .flatMap(verb ->
                                            info.getPatternValues().stream().map(path -> verb + " " + path));
                });
            case AbstractUrlHandlerMapping files ->
                files.getHandlerMap().keySet().stream().map(path -> "GET " + path);
            case RouterFunctionMapping routes when routes.getRouterFunction() == null -> Stream.of();
            default -> throw new AssertionError("This test cannot list the endpoints of " + mapping);
        };
    }

    private static Map<String, String> table(String text) {
        Map<String, String> rows = new TreeMap<>();
        text.lines()
                .filter(line -> !line.isEmpty())
                .map(line -> (line + " ").split(" +", 3))
                .forEach(row -> rows.put(row[0] + " " + row[1], row[2]));
        return rows;
    }
}
