package io.sluice.client;

import static io.sluice.client.testing.Background.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.client.testing.Background;
import io.sluice.client.testing.Bank;
import io.sluice.client.testing.Server;
import io.sluice.client.testing.WithClient;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchesIT extends WithClient {
    @AutoClose
    private final Bank bank = new Bank();

    private final String pool = bank.newPool(Map.of());

    @TempDir
    private Path folder;

    private record Payment(String account, BigDecimal amount) {}

    @Test
    void aFileIsCheckedSentAwaitedAndExported() throws IOException {
        Path file = Files.writeString(folder.resolve("pay.csv"), "account,amount\nZoë,1.10\nclosed,2\nbroken,3\n");
        Batch batch;
        try (Upload upload = sluice.batch(pool)
                .name("May & June")
                .expectSum("amount", new BigDecimal("6.10"))
                .file(file)) {
            assertThat(upload.dryRun().total()).isEqualTo(3);
            assertThat(bank.calls()).isEmpty();
            batch = sluice.batches().await(upload.submit().id());
        }

        assertThat(batch.name()).contains("May & June");
        assertThat(batch.state()).isEqualTo(Batch.State.FAILED);
        assertThat(batch.count(Item.State.UNKNOWN)).isOne();
        assertThat(sluice.batches().items(batch.id()).stream().map(Item::state))
                .containsExactly(Item.State.SUCCEEDED, Item.State.FAILED, Item.State.UNKNOWN);
        assertThat(sluice.batches().item(batch.id(), 0).output().get("account").asString())
                .isEqualTo("Zoë");
        assertThat(sluice.batches().items(batch.id()).containing("CLOSED").stream()
                        .map(Item::status))
                .containsExactly(Optional.of(422));
        ByteArrayOutputStream export = new ByteArrayOutputStream();
        sluice.batches().items(batch.id(), Item.State.FAILED).exportCsv(export);
        assertThat(export.toString(UTF_8)).hasLineCount(2).contains("closed,2");
        assertThatThrownBy(() -> sluice.batch(pool).submit(file))
                .isInstanceOfSatisfying(RefusedException.class, refusal -> {
                    assertThat(refusal.code()).isEqualTo("duplicate-batch");
                    assertThat(refusal.members().get("batch").asString()).isEqualTo(batch.id());
                });
    }

    @Test
    void aStreamKeepsItsDigitsAndIsReadBackOverSeveralPages() {
        sluice.pools().pause(pool);
        BigDecimal amount = new BigDecimal("12345678901234567890.10");

        Batch batch = sluice.batch(pool).submit(IntStream.range(0, 2_100).mapToObj(i -> new Payment("A" + i, amount)));

        List<Item> items = sluice.batches().items(batch.id()).stream().toList();
        assertThat(items.stream().map(Item::index))
                .isEqualTo(IntStream.range(0, 2_100).boxed().toList());
        assertThat(items.get(2_099).value()).hasToString("{\"account\":\"A2099\",\"amount\":12345678901234567890.10}");
        assertThat(sluice.batches().await(batch.id(), Duration.ofMillis(50)).hasEnded())
                .isFalse();
        sluice.batches().cancel(batch.id());
        assertThat(sluice.batches().await(batch.id()).count(Item.State.CANCELLED))
                .isEqualTo(2_100);
        sluice.batches().delete(batch.id());
        assertThat(batches()).isEmpty();
    }

    @Test
    void aSourceThatFailsHalfWaySubmitsNothing() {
        Stream<Integer> items = IntStream.range(0, 20_000).mapToObj(i -> 1 / (19_999 - i));

        assertThatThrownBy(() -> sluice.batch(pool).submit(items)).isInstanceOf(ArithmeticException.class);
        assertThat(link.requests("")).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUploadWhoseAnswersAreLostIsPaidOnce(boolean asFile) throws IOException {
        Path file = Files.writeString(folder.resolve("pay.ndjson"), "\"A\"\n\"B\"\n");
        link.loseAnswers(2);

        Batch batch =
                asFile ? sluice.batch(pool).submit(file) : sluice.batch(pool).submit(Stream.of("A", "B"));

        sluice.batches().await(batch.id());
        assertThat(link.requests("POST /batches")).isEqualTo(3);
        assertThat(batches()).containsExactly(batch.id());
        assertThat(bank.calls()).containsExactlyInAnyOrder("\"A\"", "\"B\"");
    }

    @Test
    void anUploadInDoubtIsNeverSaidToBeUnsent() throws IOException {
        AtomicReference<String> token = new AtomicReference<>(Server.ADMIN);
        try (SluiceClient hasty = SluiceClient.builder(link.url())
                        .token(token::get)
                        .retryFor(Duration.ZERO)
                        .build();
                Upload upload = hasty.batch(pool).items(Stream.of("A"))) {
            link.loseAnswers(1);
            assertThatThrownBy(upload::submit)
                    .isInstanceOfSatisfying(
                            OutcomeUnknownException.class,
                            unknown -> assertThat(unknown.idempotencyKey()).contains(upload.idempotencyKey()));

            token.set("expired");
            assertThatThrownBy(upload::submit).isInstanceOf(OutcomeUnknownException.class);
            token.set(Server.ADMIN);
            Thread.currentThread().interrupt();
            assertThatThrownBy(upload::submit).isInstanceOf(OutcomeUnknownException.class);
            assertThat(Thread.interrupted()).isTrue();

            assertThat(List.of(upload.submit().id())).isEqualTo(batches());
            link.close();
            assertThatThrownBy(upload::submit).isInstanceOf(OutcomeUnknownException.class);
        }
    }

    @Test
    void aRepeatFindsItsBatchThoughThatHasExpiredSince() throws InterruptedException {
        Instant expiry = Instant.now().plusSeconds(3);
        try (Upload upload = sluice.batch(pool).set("expiresAt", expiry).items(Stream.of("A"))) {
            String id = upload.submit().id();
            eventually(() -> Instant.now().isAfter(expiry));

            assertThat(upload.submit().id()).isEqualTo(id);
        }
    }

    @Test
    void aNamedJobIsFoundByALaterRunAndItsKeyServesNoOther() {
        Batch first = sluice.batch(pool).idempotencyKey(key).submit(List.of("A"));

        assertThat(direct.batch(pool).idempotencyKey(key).submit(List.of("A")).id())
                .isEqualTo(first.id());
        assertThatThrownBy(() -> direct.batch(pool).idempotencyKey(key).submit(List.of("B")))
                .isInstanceOfSatisfying(
                        RefusedException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo("idempotency-key-reused"));
    }

    @Test
    void aRetryOrResolutionWhoseAnswerIsLostSendsItsItemOnceMore() {
        String id = sluice.batch(pool).submit(List.of("closed", "broken")).id();
        direct.batches().await(id);

        link.loseAnswers(3);
        sluice.batches().retry(id).send();
        direct.batches().await(id);
        link.loseAnswers(3);
        sluice.batches()
                .resolve(id, List.of(1), Item.State.FAILED)
                .note("Not on the statement")
                .andRetry()
                .send();
        direct.batches().await(id);

        assertThat(bank.calls()).containsExactlyInAnyOrder("\"closed\"", "\"closed\"", "\"broken\"", "\"broken\"");
    }

    @Test
    void whatAColleagueHasJustRetriedIsNotSentAgain() {
        Batches batches = sluice.batches();
        String id = sluice.batch(pool).submit(List.of("closed", "broken")).id();
        long revision = batches.await(id).revision();
        List<Item> seen = batches.items(id).stream().toList();
        List<Runnable> decisions = List.of(
                batches.retry(id).expectRevision(revision)::send,
                batches.resolve(id, List.of(1), Item.State.FAILED).andRetry().expect(seen.get(1))::send);

        for (Runnable decision : decisions) {
            // The repeat after a lost answer must not take its own change for a colleague's.
            link.loseAnswers(1);
            decision.run();
            batches.await(id);
            assertThatThrownBy(decision::run).hasMessageContaining("meanwhile");
        }
        assertThatThrownBy(batches.retry(id).expect(seen.get(0))::send).hasMessageContaining("Item 0 has changed");

        assertThat(bank.calls()).containsExactlyInAnyOrder("\"closed\"", "\"closed\"", "\"broken\"", "\"broken\"");
    }

    @Test
    void aResumeWhoseAnswerIsLostIsNotRepeated() {
        link.loseAnswers(1);

        assertThatThrownBy(() -> sluice.pools().resume(pool)).isInstanceOf(OutcomeUnknownException.class);
        assertThat(link.requests("POST")).isOne();
    }

    @Test
    void waitingOutlastsAnOutageThatOtherCallsGiveUpOn() throws Exception {
        direct.pools().pause(pool);
        String id = direct.batch(pool).submit(List.of("A")).id();
        try (SluiceClient hasty =
                Server.client(link.url()).retryFor(Duration.ZERO).build()) {
            Background<Batch> waiter = Background.call(() -> hasty.batches().await(id));
            eventually(() -> link.requests("GET") > 0);
            link.crash();
            assertThatThrownBy(() -> hasty.batches().get(id)).isInstanceOf(UnreachableException.class);
            direct.pools().resume(pool);
            direct.batches().await(id);
            link.heal();

            assertThat(waiter.get().state()).isEqualTo(Batch.State.SUCCEEDED);
        }
    }

    @Test
    void anItemIsFoundByItsKey() {
        String keyed = bank.newPool(Map.of("itemKey", "{account}"));
        Batch batch = sluice.batch(keyed).submit(List.of(new Payment("a&b=c", BigDecimal.ONE)));

        assertThat(sluice.batches().find(keyed, "a&b=c").map(Item::batch)).containsExactly(Optional.of(batch.id()));
    }

    private List<String> batches() {
        return direct.batches().list(Map.of("pool", pool)).map(Batch::id).toList();
    }
}
