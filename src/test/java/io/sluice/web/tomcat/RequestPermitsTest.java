package io.sluice.web.tomcat;

import static io.sluice.web.tomcat.RequestPermits.Urgency.INSTANT;
import static io.sluice.web.tomcat.RequestPermits.Urgency.LEASE;
import static io.sluice.web.tomcat.RequestPermits.Urgency.ORDINARY;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RequestPermitsTest {
    @Test
    void urgentRequestsHavePermitsOfTheirOwnAndAreServedFirst() {
        RequestPermits permits = new RequestPermits(16);
        for (int i = 0; i < 16; i++) {
            assertThat(permits.isOneFree()).isTrue();
            assertThat(permits.tryTake()).isTrue();
        }
        assertThat(permits.isOneFree()).isFalse();
        assertThat(permits.tryTake()).isFalse();
        CompletableFuture<Void> first = permits.take(ORDINARY);
        CompletableFuture<Void> second = permits.take(ORDINARY);
        assertThat(List.of(permits.take(LEASE), permits.take(LEASE))).allMatch(CompletableFuture::isDone);
        CompletableFuture<Void> renewal = permits.take(LEASE);
        assertThat(permits.take(INSTANT)).isDone();

        permits.giveBack();
        assertThat(renewal).isNotDone();
        permits.giveBack();
        assertThat(renewal).isDone();
        permits.giveBack();
        permits.giveBack();
        assertThat(first).isNotDone();
        permits.giveBack();
        assertThat(first).isDone();
        assertThat(second).isNotDone();
    }

    @Test
    void urgencyIsReadFromTheMethodAndTheWholePath() {
        UrgentRequests urgent = new UrgentRequests("/sluice", "/ops");

        assertThat(urgent.of("GET /sluice/ops/health/readiness HTTP/1.1")).isEqualTo(INSTANT);
        assertThat(urgent.of("PATCH /sluice/locks HTTP/1.1")).isEqualTo(LEASE);
        assertThat(urgent.of("DELETE /sluice/locks/a?force=true HTTP/1.1")).isEqualTo(LEASE);
        assertThat(urgent.of("POST /sluice/locks/a HTTP/1.1")).isEqualTo(ORDINARY);
        assertThat(urgent.of("GET /sluice/locks/sluice/ops/health HTTP/1.1")).isEqualTo(ORDINARY);
    }
}
