package io.sluice.function.http.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.sluice.common.Origin;
import java.net.URI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.mock.env.MockEnvironment;

/** Only reads settings: no host that is named here is looked up or called. */
class ProxySettingsTest {
    private final MockEnvironment settings = new MockEnvironment();

    @Test
    void theUrlGivesTheHostThePortAndTheLogin() {
        settings.setProperty("sluice.proxy", "http://me:p%40ss+:@egress_proxy:3128/\n");

        assertThat(proxyFor("https://127.0.0.1")).isEqualTo(new ForwardProxy("egress_proxy", 3128, "bWU6cEBzcys6"));
        assertThat(ProxySettings.of(settings).toString()).doesNotContain("bWU6", "egress_proxy");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "me:hush@egress:3128",
                "https://me:hush@egress",
                "socks5://me:hush@egress",
                "http://me:hush@",
                "http://me:hush@egress:99999",
                "http://me:hu@hush@egress",
                "http://me:hush%zz@egress",
                "http://me:hush${UNSET}@egress",
                "http://me:12#hush@egress",
                "http://me:hush@egress/proxy.pac",
                "http:hush"
            })
    void aWrongUrlStopsTheStartWithoutBeingQuoted(String url) {
        settings.setProperty("sluice.proxy", url);

        assertStopsTheStart("sluice.proxy ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"http://me:hush@egress", "10.0.0.0/33", "a b", "bank.example/pay"})
    void soDoesAWrongEntryInNoProxy(String entry) {
        settings.setProperty("sluice.no-proxy", "ledger," + entry);

        assertStopsTheStart("sluice.no-proxy ");
    }

    @Test
    void soDoesAWrongPortInTheJvmsProperties() {
        settings.withProperty("https.proxyHost", "egress").setProperty("https.proxyPort", "hush");

        assertStopsTheStart("https.proxyPort");
    }

    @ParameterizedTest
    @CsvSource({
        "Bank.example, http://bank.example, http://otherbank.example",
        ".bank.example, https://api.bank.example, https://bank.example.test",
        "'a, *.internal', http://x.internal, http://internal",
        "a|10.1.*, http://10.1.2.3, http://10.10.2.3",
        "ledger:8080, http://ledger:8080, http://ledger",
        "10.0.0.0/8, http://10.9.8.7, http://11.0.0.1",
        "10.0.0.0/8, http://10.9.8.7, http://ledger",
        "::1, http://[0:0:0:0:0:0:0:1], http://127.0.0.1"
    })
    void noProxyExemptsWhatItListsAndNothingElse(String list, String direct, String proxied) {
        settings.withProperty("sluice.proxy", "http://egress").setProperty("sluice.no-proxy", list);

        assertThat(proxyFor(direct)).isNull();
        assertThat(proxyFor(proxied)).isNotNull();
    }

    @Test
    void theJvmsPropertiesAreTheDefaults() {
        assertThat(proxyFor("https://bank.example")).isNull();
        settings.withProperty("http.proxyHost", "plain")
                .withProperty("https.proxyHost", "secure")
                .withProperty("https.proxyPort", "3128")
                .withProperty("https.proxyUser", "me")
                .withProperty("https.proxyPassword", "p@ss+:")
                .withProperty("http.nonProxyHosts", "ledger|*.internal");

        assertThat(proxyFor("http://bank.example")).isEqualTo(new ForwardProxy("plain", 80, null));
        assertThat(proxyFor("https://bank.example")).isEqualTo(new ForwardProxy("secure", 3128, "bWU6cEBzcys6"));
        assertThat(proxyFor("https://a.internal")).isNull();
        assertThat(proxyFor("http://localhost")).isNull();

        settings.setProperty("http.nonProxyHosts", "");
        assertThat(proxyFor("http://localhost")).isNotNull();
    }

    @Test
    void anEmptySettingTurnsTheJvmsOff() {
        settings.withProperty("http.proxyHost", "plain").withProperty("http.nonProxyHosts", "ledger");

        settings.setProperty("sluice.no-proxy", "");
        assertThat(proxyFor("http://ledger")).isNotNull();
        settings.setProperty("sluice.proxy", "");
        assertThat(proxyFor("http://ledger")).isNull();
    }

    private ForwardProxy proxyFor(String url) {
        return ProxySettings.of(settings).proxyFor(Origin.of(URI.create(url)));
    }

    private void assertStopsTheStart(String naming) {
        assertThatExceptionOfType(FailureAnalyzedException.class)
                .isThrownBy(() -> ProxySettings.of(settings))
                .withMessageContaining(naming)
                .withMessageNotContaining("hush")
                .withNoCause();
    }
}
