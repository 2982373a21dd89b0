package io.sluice.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class AlertRulesTest {
    private static final Path CASES = Path.of("helm/sluice/alerts/sluice.test.yaml");

    static List<JsonNode> rules() throws IOException {
        Map<String, Object> file = new Yaml().load(Files.readString(CASES.resolveSibling("sluice.yaml")));
        JsonNode tree = JsonMapper.shared().valueToTree(file);
        return tree.requiredAt("/groups/0/rules").valueStream().toList();
    }

    @Test
    void alertsFireAndStayQuietAsTheirCasesSay() {
        String promtool = Programs.require("promtool").toString();

        assertThat(Programs.run(List.of(
                        promtool, "test", "rules", CASES.toAbsolutePath().toString())))
                .contains("SUCCESS");
    }

    @Test
    void everyAlertHasASeverityAHoldTimeACaseAndARunbookEntry() throws IOException {
        assertThat(rules()).isNotEmpty().allSatisfy(rule -> {
            String name = rule.get("alert").asString();
            assertThat(rule.at("/labels/severity").asString()).isIn("warning", "critical");
            assertThat(rule.has("for")).isTrue();
            assertThat(CASES).content().contains("alertname=\"" + name + "\"");
            assertThat(rule.at("/annotations/runbook_url").asString())
                    .isEqualTo("docs/runbook.md#" + name.toLowerCase(Locale.ROOT));
            assertThat(Path.of("docs/runbook.md")).content().contains("\n## " + name + "\n");
        });
    }
}
