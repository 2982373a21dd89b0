package io.sluice.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.testing.ManualProject;
import io.sluice.testing.Programs;
import io.sluice.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Installs with the values that the manual gives. */
class ChartMonitoringTest {
    @AutoClose
    private Helm helm;

    private String values;

    @BeforeEach
    void readTheManual() throws IOException {
        helm = new Helm();
        values = new ManualProject(Path.of("docs/monitoring.md")).block("yaml");
    }

    @Test
    void theServiceMonitorScrapesTheServiceWithATokenThatSluiceIsGiven() throws IOException {
        helm.lint(values);
        Map<String, JsonNode> release = helm.render(values);

        JsonNode monitor = release.get("ServiceMonitor");
        JsonNode service = release.get("Service");
        assertThat(monitor.at("/metadata/labels/release").asString()).isEqualTo("kube-prometheus-stack");
        assertThat(service.at("/metadata/labels").properties())
                .containsAll(monitor.requiredAt("/spec/selector/matchLabels").properties());
        assertThat(monitor.requiredAt("/spec/endpoints/0/port")).isEqualTo(service.at("/spec/ports/0/name"));
        JsonNode token = monitor.requiredAt("/spec/endpoints/0/authorization/credentials");
        assertThat(token.get("name")).isEqualTo(release.get("Secret").at("/metadata/name"));
        assertThat(release.get("Secret").get("data").propertyNames())
                .contains(token.get("key").asString());
        assertThat(release.get("Deployment").toString())
                .contains(token.get("key").toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"{}", "{prometheus: {scopes: [locks]}}", "{prometheus: {scopes: [read], pools: [a]}}"})
    void aServiceMonitorThatCouldNotScrapeIsRefused(String tokens) {
        assertThatThrownBy(() -> helm.render("{monitoring: {serviceMonitor: {enabled: true}}, tokens: " + tokens + "}"))
                .hasMessageContaining("Set tokens.prometheus.scopes={read}");
    }

    @Test
    void theRulesWatchOnlyTheirOwnRelease() throws IOException {
        JsonNode rules = helm.render(values).get("PrometheusRule").get("spec");

        Path file = Files.writeString(Scratch.folder().resolve("rules.json"), rules.toString());
        assertThat(Programs.run(List.of(Programs.require("promtool").toString(), "check", "rules", file.toString())))
                .contains("SUCCESS");
        assertThat(rules.findValuesAsString("expr"))
                .isNotEmpty()
                .allSatisfy(query -> assertThat(query)
                        .doesNotContainPattern("sluice_\\w++(?!\\{namespace=\"apps\", job=\"demo-sluice\")"));
        assertThat(rules.findValuesAsString("runbook_url"))
                .allMatch(url -> url.startsWith("https://git.example/sluice/docs/runbook.md#"));
    }

    @Test
    void theDashboardIsOfferedToGrafanaAsItIs() throws IOException {
        JsonNode offer =
                helm.render(values, "--show-only=templates/dashboard.yaml").get("ConfigMap");

        assertThat(offer.at("/metadata/labels/grafana_dashboard").stringValue()).isEqualTo("1");
        assertThat(Path.of("helm/sluice/dashboards/sluice.json"))
                .hasContent(offer.at("/data/sluice.json").asString());
    }
}
