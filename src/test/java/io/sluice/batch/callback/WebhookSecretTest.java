package io.sluice.batch.callback;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.mock.env.MockEnvironment;

class WebhookSecretTest {
    @ParameterizedTest
    @ValueSource(strings = {"", "whsec_c2hvcnQ=", "a passphrase, long enough but not in base64"})
    void aBadSecretStopsTheStart(String secret) {
        assertThatExceptionOfType(FailureAnalyzedException.class)
                .isThrownBy(() ->
                        new CallbackSender(null, new MockEnvironment().withProperty("sluice.webhook-secret", secret)))
                .withMessageContaining("sluice.webhook-secret");
    }
}
