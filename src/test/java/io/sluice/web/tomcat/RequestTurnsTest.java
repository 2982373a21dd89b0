package io.sluice.web.tomcat;

import static io.sluice.web.tomcat.RequestTurns.Urgency.INSTANT;
import static io.sluice.web.tomcat.RequestTurns.Urgency.LEASE;
import static io.sluice.web.tomcat.RequestTurns.Urgency.ORDINARY;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RequestTurnsTest {
    @Test
    void urgentRequestsHaveTurnsOfTheirOwnAndAreServedFirst() {
        RequestTurns turns = new RequestTurns(16);
        for (int i = 0; i < 16; i++) {
            assertThat(turns.tryTake()).isTrue();
        }
        assertThat(turns.tryTake()).isFalse();
        CompletableFuture<Void> first = turns.take(ORDINARY);
        CompletableFuture<Void> second = turns.take(ORDINARY);
        assertThat(List.of(turns.take(LEASE), turns.take(LEASE))).allMatch(CompletableFuture::isDone);
        CompletableFuture<Void> renewal = turns.take(LEASE);
        assertThat(turns.take(INSTANT)).isDone();

        turns.giveBack();
        assertThat(renewal).isNotDone();
        turns.giveBack();
        assertThat(renewal).isDone();
        turns.giveBack();
        turns.giveBack();
        assertThat(first).isNotDone();
        turns.giveBack();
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
