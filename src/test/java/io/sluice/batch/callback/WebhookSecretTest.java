package io.sluice.batch.callback;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.sluice.batch.BatchSettings;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.diagnostics.FailureAnalyzedException;

class WebhookSecretTest {
    @ParameterizedTest
    @ValueSource(strings = {"", "whsec_c2hvcnQ=", "a passphrase, long enough but not in base64"})
    void aBadSecretStopsTheStart(String secret) {
        assertThatExceptionOfType(FailureAnalyzedException.class)
                .isThrownBy(() -> new Webhooks(null, new BatchSettings(secret, 1)))
                .withMessageContaining("sluice.webhook-secret");
    }
}
