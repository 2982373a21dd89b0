package io.sluice.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.common.AuditNotes;
import io.sluice.common.LongWork;
import io.sluice.common.Problem;
import io.sluice.testing.Api;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.mock.web.DelegatingServletInputStream;

/** Which thread does the work. How quick locks stay meanwhile is for the benchmark. */
class LongWorkTest {
    @Test
    void largeBodiesAndLongAnswersKeepNoCarrierThread() {
        try (Server server = new Server(new TestStore(StoreKind.SQLITE), List.of(ThreadWatch.class))) {
            ThreadWatch watch = server.bean(ThreadWatch.class);
            Api api = server.api();
            Api ndjson = api.with("Content-Type", "application/x-ndjson");
            api.put("/pools/idle", "{\"limit\": 1, \"function\": {\"type\": \"sleep\", \"duration\": \"0s\"}}")
                    .expect(201);
            api.post("/pools/idle/pause").expect(200);
            String large = "{\"a\": 1}\n".repeat(5_000);

            String items = ndjson.post("/batches?pool=idle", large).expect(202).header("Location") + "/items";
            assertThat(watch.reader.isVirtual()).as("an upload").isFalse();
            ndjson.post("/batches?pool=idle", "1\n").expect(202);
            assertThat(watch.reader.isVirtual()).as("a small upload").isTrue();
            ndjson.post("/batches?pool=idle&dryRun=true", large).expect(200);
            assertThat(watch.reader.isVirtual()).as("a dry run").isFalse();

            for (String type : List.of("text/csv", "application/x-ndjson", "application/json")) {
                api.with("Accept", type).get(items).expect(200);
                assertThat(watch.writer.isVirtual()).as(type).isFalse();
            }
            for (String path : List.of("/v3/api-docs", "/actuator/prometheus")) {
                api.get(path).expect(200);
                assertThat(watch.writer.isVirtual()).as(path).isFalse();
            }
            api.post("/locks/quick").expect(201);
            assertThat(watch.writer.isVirtual()).as("a lock").isTrue();
        }
    }

    @Test
    void theWorksNotesAndRefusalReachItsRequest() {
        Problem refusal = Problem.badRequest("No.");
        try (AuditNotes notes = AuditNotes.open()) {
            assertThatThrownBy(() -> LongWork.run(() -> {
                        AuditNotes.add("calls to the bank");
                        throw refusal;
                    }))
                    .isSameAs(refusal);
            assertThat(notes.all()).containsExactly("calls to the bank");
        }
    }

    /** Notes the threads that last read a body and began an answer. */
    static class ThreadWatch {
        volatile Thread reader;
        volatile Thread writer;

        @Bean
        FilterRegistrationBean<Filter> threadWatchFilter() {
            Filter watch = (request, response, chain) ->
                    chain.doFilter(watched((HttpServletRequest) request), watched((HttpServletResponse) response));
            FilterRegistrationBean<Filter> filter = new FilterRegistrationBean<>(watch);
            filter.setOrder(1); // After LongWorkFilter, and before FastPathFilter.
            return filter;
        }

        private HttpServletResponse watched(HttpServletResponse response) {
            return new HttpServletResponseWrapper(response) {
                @Override
                public ServletOutputStream getOutputStream() throws IOException {
                    writer = Thread.currentThread();
                    return super.getOutputStream();
                }
            };
        }

        private HttpServletRequest watched(HttpServletRequest request) {
            return new HttpServletRequestWrapper(request) {
                @Override
                public ServletInputStream getInputStream() throws IOException {
                    return new DelegatingServletInputStream(super.getInputStream()) {
                        @Override
                        public int read(byte[] into, int offset, int length) throws IOException {
                            reader = Thread.currentThread();
                            return getSourceStream().read(into, offset, length);
                        }
                    };
                }
            };
        }
    }
}
