package io.sluice.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.common.Caller;
import io.sluice.common.Origin;
import io.sluice.common.Problem;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.mock.env.MockEnvironment;
import org.springframework.mock.web.MockHttpServletRequest;

/** The settings that Sluice refuses. None of these tests opens a port. */
class StartUpTest {
    private static final String SECRET = "5f0c9a1e7b3d2c84";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ci.secret=hunter2-short          | ci.secret is missing or too weak
            ci.secret=abababababababababab   | ci.secret is missing or too weak
            ci.secret=${NOT_SET_ANYWHERE_42} | ci.secret has a ${...}
            ci.secret=5f0c9a1e 7b3d2c84      | ci.secret must be printable ASCII
            other.scopes=read                | other.secret is missing
            other.secret=5f0c9a1e7b3d2c84    | is the same as that of sluice.tokens.ci
            other.secret=0a1b2c3d4e5f6789    | other.scopes is missing
            ci.scopes=locks,hunter2          | ci.scopes has an unknown scope
            ci.scopes=                       | ci.scopes is missing
            ci.pool=payouts                  | ci.pool is not a setting
            ci.secrte=hunter2                | ci.secrte is not a setting
            ci.pools.payouts=true            | ci.pools.payouts is not a setting
            other=hunter2                    | other is not a setting
            ci.pools=                        | ci.pools is empty
            ci.lock-prefixes=                | ci.lock-prefixes is empty
            ci.lock-prefixes=a/,             | ci.lock-prefixes is empty
            ci.lock-prefixes[0]=             | ci.lock-prefixes is empty
            ci.lock.prefixes=a/              | ci.lock-prefixes is empty
            """)
    void aDoubtfulTokenIsRefusedWithoutPrintingASecret(String setting, String message) {
        MockEnvironment environment = environment(
                "sluice.tokens.ci.secret=" + SECRET, "sluice.tokens.ci.scopes=locks", "sluice.tokens." + setting);
        assertThatThrownBy(() -> TokenSettings.read(environment, Set.of()))
                .isInstanceOf(FailureAnalyzedException.class)
                .hasMessageContaining(message)
                .hasMessageNotContainingAny("5f0c9a1e", "hunter2", "abab")
                .hasNoCause();
    }

    @ParameterizedTest
    @ValueSource(strings = {"LOCKPREFIXES", "LOCK_PREFIXES", "LOCKPREFIXES_0"})
    void tokensComeFromTheEnvironmentToo(String key) {
        Caller caller = TokenSettings.read(variables("SLUICE_TOKENS_CI_" + key), Set.of())
                .getFirst()
                .bearer()
                .caller();
        assertThat(caller).isEqualTo(new Caller("ci", false, null, List.of("ci/"), Set.of()));
    }

    @Test
    void aMisspeltLimitInTheEnvironmentIsRefused() {
        assertThatThrownBy(() -> TokenSettings.read(variables("SLUICE_TOKENS_CI_LOCKPREFIX"), Set.of()))
                .hasMessageContaining("sluice.tokens.ci.lockprefix is not a setting");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            server.address=0.0.0.0                                          | server.address is 0.0.0.0
            server.address=192.0.2.1                                        | server.address is 192.0.2.1
            server.address=                                                 | server.address is every address
            management.server.port=9000                                     | management.server.address is every address
            management.server.port=9000 management.server.address=192.0.2.1 | management.server.address is 192.0.2.1
            """)
    void withoutTokensOnlyLoopbackWillDo(String settings, String message) {
        MockEnvironment environment = environment(("server.address=127.0.0.1 " + settings).split(" "));
        assertThatThrownBy(() -> new OpenAuthenticator(false, environment)).hasMessageStartingWith(message);
    }

    @Test
    void anOpenServerTakesAnyHostButStillNoForeignOrigin() {
        MockHttpServletRequest request = new MockHttpServletRequest();
        request.addHeader("Host", "sluice.example");
        new OpenAuthenticator(true, new MockEnvironment()).screen(request);
        request.addHeader("Origin", "https://other.example");
        assertThatThrownBy(() -> new OpenAuthenticator(true, new MockEnvironment()).screen(request))
                .isInstanceOf(Problem.class);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "bank.example",
                "https://bank.example/pay",
                "https://*.example",
                "ftp://bank.example",
                "https://me:hunter2@bank.example"
            })
    void anAllowedTargetMustBeAnOrigin(String target) {
        assertThatThrownBy(new AccessSettings(false, List.of(target))::allowedOrigins)
                .hasMessageContaining("sluice.allowed-targets")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void anAllowedTargetHasOneSpelling() {
        assertThat(new AccessSettings(false, List.of("HTTPS://Bank.example/")).allowedOrigins())
                .containsExactly(new Origin("https", "bank.example", 443));
    }

    private static MockEnvironment environment(String... settings) {
        MockEnvironment environment = new MockEnvironment();
        Arrays.stream(settings)
                .map(setting -> setting.split("=", 2))
                .forEach(setting -> environment.setProperty(setting[0], setting[1]));
        ConfigurationPropertySources.attach(environment);
        return environment;
    }

    private static MockEnvironment variables(String limit) {
        MockEnvironment environment = environment();
        Map<String, Object> variables =
                Map.of("SLUICE_TOKENS_CI_SECRET", SECRET + "\n", "SLUICE_TOKENS_CI_SCOPES", "locks", limit, "ci/");
        environment.getPropertySources().addLast(new SystemEnvironmentPropertySource("systemEnvironment", variables));
        return environment;
    }
}
