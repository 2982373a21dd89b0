package io.sluice.web;

import static io.sluice.testing.RawConnection.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Answer;
import io.sluice.testing.RawConnection;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FastPathTest {
    private static final String SECRET = "0123456789abcdef0123456789abcdef";
    private static final String TOKEN = "Authorization: Bearer " + SECRET;
    private static final String LEASE = "Lease-Id: the-lease-of-this-test";
    private static final String OTHER_LEASE = "Lease-Id: a-lease-that-holds-nothing";

    /** Means the same as no such header, but is not plain. */
    private static final String BY_SPRING = "Accept: */*;q=1";

    private final Server server = new Server(
            new TestStore(StoreKind.SQLITE),
            List.of(SpringCounter.class),
            "--server.servlet.context-path=/in",
            "--sluice.tokens.test.secret=" + SECRET,
            "--sluice.tokens.test.scopes=locks",
            "--sluice.tokens.test.lock-prefixes=mine/");
    private final AtomicInteger seenBySpring = server.bean(SpringCounter.class).requests;

    static final class SpringCounter implements WebMvcConfigurer, HandlerInterceptor {
        final AtomicInteger requests = new AtomicInteger();

        @Override
        public void addInterceptors(InterceptorRegistry registry) {
            registry.addInterceptor(this).order(-1);
        }

        @Override
        public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
            requests.incrementAndGet();
            return true;
        }
    }

    private record Step(int status, String method, String path, String body, String lease) {
        Step(int status, String method, String path, String body) {
            this(status, method, path, body, LEASE);
        }
    }

    /** They leave no lock held, so they can be repeated. */
    private static final List<Step> STEPS = List.of(
            new Step(201, "POST", "/locks/mine/a", "{'owner':'Zoë','lease':'the-lease-of-this-test'}"),
            new Step(200, "GET", "/locks/mine/a", ""),
            new Step(404, "GET", "/locks/mine/free", ""),
            new Step(403, "GET", "/locks/theirs", ""),
            new Step(400, "GET", "/locks/", ""),
            new Step(409, "POST", "/locks/mine/a", ""),
            new Step(409, "POST", "/locks/mine/a", "null"),
            new Step(409, "POST", "/locks/mine/a", "{'wait':'1ms'}"),
            new Step(200, "PATCH", "/locks/mine/a", ""),
            new Step(200, "PATCH", "/locks/mine%2Fa", "{'ttl':'1h'}"),
            new Step(200, "PATCH", "/locks", "{}"),
            new Step(409, "PATCH", "/locks/mine/a", "", OTHER_LEASE),
            new Step(409, "DELETE", "/locks/mine/a", "", OTHER_LEASE),
            new Step(400, "DELETE", "/locks/mine/a", "", "Lease-Id:"),
            new Step(204, "DELETE", "/locks/mine/a", ""),
            new Step(
                    201, "POST", "/locks", "{'keys':['mine/a','mine/é'],'wait':'1s','lease':'the-lease-of-this-test'}"),
            new Step(204, "DELETE", "/locks/mine/%C3%A9", ""),
            new Step(204, "DELETE", "/locks", ""),
            new Step(400, "POST", "/locks", ""),
            new Step(400, "POST", "/locks/", ""),
            new Step(400, "POST", "/locks/mine/a/", ""),
            new Step(400, "POST", "/locks/mine/%25", ""),
            new Step(403, "POST", "/locks/theirs", ""),
            new Step(400, "POST", "/locks/mine/a", " "),
            new Step(400, "POST", "/locks/mine/a", "{"),
            new Step(400, "POST", "/locks/mine/a", "[]"),
            new Step(400, "POST", "/locks/mine/a", "{} {}"),
            new Step(400, "POST", "/locks/mine/a", "{'ttl':30}"),
            new Step(400, "POST", "/locks/mine/a", "{'ttl':'1ms'}"),
            new Step(400, "POST", "/locks/mine/a", "{'tll':'1s'}"),
            new Step(400, "POST", "/locks/mine/a", "{'ttl':'1s','ttl':'2s'}"),
            new Step(400, "PATCH", "/locks/mine/a", "{'owner':'me'}"),
            new Step(200, "POST", "/lock-operations", """
                    {'operations':[{'action':'acquire','key':'mine/a','lease':'the-lease-of-this-test'}, 7]}"""),
            new Step(200, "PATCH", "/lock-operations", """
                    {'operations':[{'action':'release','key':'mine/a','lease':'the-lease-of-this-test'}]}"""),
            new Step(400, "POST", "/lock-operations", "{'operations':7}"),
            new Step(400, "POST", "/lock-operations", "null"));

    @AfterAll
    void stop() {
        server.close();
    }

    @Test
    void aPlainRequestSkipsSpringAndIsAnsweredAsSpringWould() {
        int before = seenBySpring.get();
        List<String> byFastPath = run("Accept: */*");
        assertThat(seenBySpring).hasValue(before);
        List<String> bySpring = run(BY_SPRING);
        assertThat(seenBySpring).hasValue(before + STEPS.size());
        assertThat(byFastPath).containsExactlyElementsOf(bySpring);
    }

    @Test
    void anyOtherRequestIsLeftToSpring() {
        String acquire = request("POST", "/in/locks/mine/b", "{'ttl':1}", TOKEN);
        Map.of(
                        request("POST", "/in/locks/mine/b?ttl=1s", "", TOKEN),
                        400,
                        request("DELETE", "/in/locks/mine/b", "{\"force\":true}", TOKEN, LEASE),
                        400,
                        request("DELETE", "/in/locks/mine/b", "", TOKEN),
                        400,
                        request("DELETE", "/in/locks/mine/b", "", TOKEN, LEASE, OTHER_LEASE),
                        409,
                        request("POST", "/in/lock-operations", "", TOKEN),
                        400,
                        acquire.replace("application/json", "text/plain"),
                        415,
                        acquire.replace("Content-Type", "X-Type"),
                        415,
                        acquire.replace("Length: 9", "Length: 1048577") + " ".repeat(1_048_568),
                        413,
                        acquire.replace("Content-Length: 9\r\n", "Transfer-Encoding: chunked\r\n\r\n9")
                                + "\r\n0\r\n\r\n",
                        400)
                .forEach((text, status) -> {
                    int before = seenBySpring.get();
                    send(text).expect(status);
                    assertThat(seenBySpring).as(text).hasValue(before + 1);
                });
    }

    @Test
    void accessControlComesFirst() {
        send(request("POST", "/in/locks/mine/c", "")).expectProblem(401, "unauthorized");
        send(request("POST", "/in/locks/mine/x/../c", "", TOKEN)).expectProblem(400, "invalid-request", "A path");
    }

    /** Each answer, without what depends on the moment or on how its body is framed. */
    private List<String> run(String accept) {
        List<String> answers = new ArrayList<>();
        for (Step step : STEPS) {
            String body = step.body().replace('\'', '"');
            Answer answer = send(request(step.method(), "/in" + step.path(), body, TOKEN, step.lease(), accept))
                    .expect(step.status());
            Map<String, List<String>> headers = new TreeMap<>(answer.headers().map());
            headers.keySet().removeAll(List.of("Date", "Content-Length", "Transfer-Encoding"));
            headers.replace("Retry-After", List.of());
            answers.add(step + " " + headers + " "
                    + answer.body().replaceAll("(\"(fence|expiresAt|expiresInMs|acquiredAt)\":)[^,}]+", "$1"));
        }
        return answers;
    }

    private Answer send(String text) {
        try (RawConnection connection = new RawConnection(server.port())) {
            return connection.send(text).read();
        }
    }
}
