package io.sluice.pool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.mock.env.MockEnvironment;

class ConfiguredBodiesTest {
    private static MockEnvironment withBody(String yaml) throws IOException {
        MockEnvironment environment = new MockEnvironment();
        byte[] file = ("sluice.pools.bank: {function: {body: " + yaml + "}}").getBytes(UTF_8);
        new YamlPropertySourceLoader()
                .load("file", new ByteArrayResource(file))
                .forEach(environment.getPropertySources()::addLast);
        return environment;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"null", "{a: null}", "{a: {}}", "{a: [1, []]}", "{'@type': x}", "{Account No: x}", "{größe: 1}"})
    void aBodyThatSpringWouldChangeStopsTheStart(String body) {
        assertThatThrownBy(() -> ConfiguredBodies.check(withBody(body)))
                .hasMessageContaining("sluice.pools.bank.function.body");
    }

    @Test
    void soDoesABodyInEnvironmentVariables() {
        MockEnvironment environment =
                new MockEnvironment().withProperty("SLUICE_POOLS_BANK_FUNCTION_BODY_PAYEEID", "{id}");

        assertThatThrownBy(() -> ConfiguredBodies.check(environment)).hasMessageContaining("case of a key");
    }

    @Test
    void soDoesSuchABodyOfAnInquiry() {
        MockEnvironment environment =
                new MockEnvironment().withProperty("sluice.pools.bank.function.confirm.body.a", "");

        assertThatThrownBy(() -> ConfiguredBodies.check(environment)).hasMessageContaining("confirm.body.a");
    }

    @Test
    void plainAndBracketedKeysPass() {
        assertThatCode(() ->
                        ConfiguredBodies.check(withBody("{payeeId: '{id}', a_b-c: [1, {d: x}], '[Account No]': x}")))
                .doesNotThrowAnyException();
    }
}
