package io.sluice.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OriginTest {
    @ParameterizedTest
    @CsvSource({
        "HTTPS://Bank.example/pay_out, https://bank.example:443",
        "http://My_Bank_1:8000/pay, http://my_bank_1:8000",
        "http://a_user@my_bank, http://my_bank:80",
        "http://[::1]:81, http://[::1]:81"
    })
    void hasOneSpelling(String url, String origin) {
        assertThat(Origin.of(URI.create(url))).hasToString(origin);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ftp://bank",
                "http:///pay",
                "http://my_bank:0",
                "http://my_bank:65536",
                "http://my_bank:8_0",
                "http://my_bank..example",
                "http://a@b@my_bank"
            })
    void needsHttpAndAValidHostAndPort(String url) {
        assertThatThrownBy(() -> Origin.of(URI.create(url))).hasMessageContaining("valid host and port");
    }

    @Test
    void aNameThatNoCertificateCouldMatchIsRefused() {
        assertThatThrownBy(() -> Origin.of(URI.create("https://my_bank"))).hasMessageContaining("underscore");
    }
}
